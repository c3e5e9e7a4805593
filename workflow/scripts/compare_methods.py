from steadyhand.files.atomic import atomic_path
from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame, write_frame
from steadyhand.study.analysis.intervals import summarise
from steadyhand.study.analysis.latex import booktabs
from steadyhand.study.analysis.paired import paired

start(snakemake)
scores = read_frame(snakemake.input.scores)
pairs = paired(scores)
write_frame(pairs, snakemake.output.pairs)
table = booktabs(summarise(scores), pairs, snakemake.params.labels, snakemake.params.baseline)
with atomic_path(snakemake.output.latex) as scratch:
    scratch.write_text(table, encoding="utf-8")

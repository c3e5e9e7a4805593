from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame, write_frame
from steadyhand.study.analysis.intervals import summarise

start(snakemake)
write_frame(summarise(read_frame(snakemake.input.scores)), snakemake.output.table)

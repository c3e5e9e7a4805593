from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.baseline import plot_baseline
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.looks import as_looks

start(snakemake)
params, pairs = snakemake.params, read_frame(snakemake.input.pairs)
study, looks = snakemake.wildcards.study, as_looks(params.looks)
figure = plot_baseline(pairs, study, params.baseline, params.noises, looks)
save(figure, snakemake.output, draft=params.draft)

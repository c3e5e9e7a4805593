from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.theory import plot_theory

start(snakemake)
figure = plot_theory(read_frame(snakemake.input.checks))
save(figure, snakemake.output, draft=snakemake.params.draft)

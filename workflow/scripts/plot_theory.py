from steadyhand.analysis.frames import read_frame
from steadyhand.figures.canvas import save
from steadyhand.figures.theory import plot_theory
from steadyhand.pipeline.job import start

start(snakemake)
figure = plot_theory(read_frame(snakemake.input.checks))
save(figure, snakemake.output, draft=snakemake.params.draft)

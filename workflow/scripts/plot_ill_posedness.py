from steadyhand.analysis.frames import read_frame
from steadyhand.figures.canvas import save
from steadyhand.figures.ill_posedness import plot_ill_posedness
from steadyhand.pipeline.job import start

start(snakemake)
figure = plot_ill_posedness(read_frame(snakemake.input.kappas), read_frame(snakemake.input.checks))
save(figure, snakemake.output, draft=snakemake.params.draft)

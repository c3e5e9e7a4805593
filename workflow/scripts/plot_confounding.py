from steadyhand.analysis.frames import read_frame
from steadyhand.figures.canvas import save
from steadyhand.figures.confounding import plot_confounding
from steadyhand.pipeline.job import start

start(snakemake)
figure = plot_confounding(read_frame(snakemake.input.paths))
save(figure, snakemake.output, draft=snakemake.params.draft)

from steadyhand.analysis.frames import read_frame
from steadyhand.figures.canvas import save
from steadyhand.figures.learning_curves import plot_learning_curves
from steadyhand.pipeline.job import start

start(snakemake)
figure = plot_learning_curves(read_frame(snakemake.input.curves), snakemake.wildcards.study)
save(figure, snakemake.output, draft=snakemake.params.draft)

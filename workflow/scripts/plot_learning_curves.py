from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.learning_curves import plot_learning_curves

start(snakemake)
figure = plot_learning_curves(read_frame(snakemake.input.curves), snakemake.wildcards.study)
save(figure, snakemake.output, draft=snakemake.params.draft)

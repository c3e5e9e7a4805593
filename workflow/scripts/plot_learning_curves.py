from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.learning_curves import plot_learning_curves
from steadyhand.study.figures.looks import as_looks

start(snakemake)
looks = as_looks(snakemake.params.looks)
figure = plot_learning_curves(read_frame(snakemake.input.curves), snakemake.wildcards.study, looks)
save(figure, snakemake.output, draft=snakemake.params.draft)

from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.confounding import plot_confounding

start(snakemake)
figure = plot_confounding(read_frame(snakemake.input.paths))
save(figure, snakemake.output, draft=snakemake.params.draft)

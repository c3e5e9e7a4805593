from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.ill_posedness import plot_ill_posedness

start(snakemake)
figure = plot_ill_posedness(read_frame(snakemake.input.kappas), read_frame(snakemake.input.checks))
save(figure, snakemake.output, draft=snakemake.params.draft)

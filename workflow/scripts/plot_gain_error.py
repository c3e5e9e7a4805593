from steadyhand.analysis.frames import read_frame
from steadyhand.figures.canvas import save
from steadyhand.figures.gain_error import plot_gain_error
from steadyhand.pipeline.job import start

start(snakemake)
errors, study = read_frame(snakemake.input.errors), snakemake.wildcards.study
figure = plot_gain_error(errors[errors["study"] == study], study, snakemake.params.noises)
save(figure, snakemake.output, draft=snakemake.params.draft)

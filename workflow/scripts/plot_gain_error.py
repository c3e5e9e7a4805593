from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.gain_error import plot_gain_error
from steadyhand.study.figures.looks import as_looks

start(snakemake)
looks = as_looks(snakemake.params.looks)
errors, study = read_frame(snakemake.input.errors), snakemake.wildcards.study
figure = plot_gain_error(errors[errors["study"] == study], study, snakemake.params.noises, looks)
save(figure, snakemake.output, draft=snakemake.params.draft)

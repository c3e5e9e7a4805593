from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.analysis.intervals import summarise
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.looks import as_looks
from steadyhand.study.figures.scores import METRICS, plot_scores

start(snakemake)
looks = as_looks(snakemake.params.looks)
summary = summarise(read_frame(snakemake.input.scores))
for metric in METRICS:
    figure = plot_scores(summary, snakemake.wildcards.study, metric, snakemake.params.noises, looks)
    paths = snakemake.output[f"{metric}_png"], snakemake.output[f"{metric}_pdf"]
    save(figure, paths, draft=snakemake.params.draft)

from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.animation import animate_flights
from steadyhand.study.figures.looks import as_looks

start(snakemake)
looks = as_looks(snakemake.params.looks)
animate_flights(
    read_frame(snakemake.input.flights), snakemake.output.gif, looks, draft=snakemake.params.draft
)

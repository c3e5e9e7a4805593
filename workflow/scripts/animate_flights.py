from steadyhand.analysis.frames import read_frame
from steadyhand.figures.animation import animate_flights
from steadyhand.pipeline.job import start

start(snakemake)
animate_flights(
    read_frame(snakemake.input.flights), snakemake.output.gif, draft=snakemake.params.draft
)

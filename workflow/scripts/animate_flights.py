from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.figures.animation import animate_flights

start(snakemake)
animate_flights(
    read_frame(snakemake.input.flights), snakemake.output.gif, draft=snakemake.params.draft
)

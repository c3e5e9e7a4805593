from steadyhand.analysis.frames import read_frame, write_frame
from steadyhand.analysis.intervals import summarise
from steadyhand.pipeline.job import start

start(snakemake)
write_frame(summarise(read_frame(snakemake.input.scores)), snakemake.output.table)

from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import write_frame
from steadyhand.study.theory.ill_posedness import ill_posedness_table

start(snakemake)
write_frame(ill_posedness_table(snakemake.params.max_horizon), snakemake.output.table)

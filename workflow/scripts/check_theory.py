from steadyhand.analysis.frames import write_frame
from steadyhand.pipeline.job import start
from steadyhand.theory.checks import check_theory

start(snakemake)
write_frame(check_theory(**snakemake.params.settings), snakemake.output.table)

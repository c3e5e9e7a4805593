from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import write_frame
from steadyhand.study.theory.checks import check_theory

start(snakemake)
write_frame(check_theory(**snakemake.params.settings), snakemake.output.table)

import pandas as pd

from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame, write_frame
from steadyhand.study.analysis.intervals import compare_to_bound
from steadyhand.study.theory.cramer_rao import bound_table

start(snakemake)
scores = pd.concat(map(read_frame, snakemake.input.scores))
bounds = bound_table(snakemake.params.cases)
write_frame(bounds, snakemake.output.bounds)
write_frame(compare_to_bound(scores, bounds), snakemake.output.errors)

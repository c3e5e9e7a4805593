from steadyhand.pipeline.job import start
from steadyhand.pipeline.tables import CURVE_COLUMNS, SCORE_COLUMNS, join_tables

start(snakemake)
columns = {"scores": SCORE_COLUMNS, "curves": CURVE_COLUMNS}
for name, path in snakemake.output.items():
    join_tables(snakemake.input[name], columns[name], path)

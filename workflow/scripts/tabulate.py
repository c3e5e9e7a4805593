from steadyhand.pipeline.job import start
from steadyhand.pipeline.tables import CHOICE_COLUMNS, CURVE_COLUMNS, SCORE_COLUMNS, join_tables

start(snakemake)
columns = {"scores": SCORE_COLUMNS, "curves": CURVE_COLUMNS, "choices": CHOICE_COLUMNS}
for name, path in snakemake.output.items():
    join_tables(snakemake.input[name], columns[name], path)

from pathlib import Path

from steadyhand.pipeline.job import start
from steadyhand.study.report.page import write_report

start(snakemake)
write_report(
    Path(snakemake.output.page),
    opening=snakemake.params.opening,
    figures=snakemake.params.figures,
    scores=snakemake.input.scores or None,
    summary=snakemake.input.summary or None,
    studies=snakemake.params.studies,
    tables=snakemake.input.tables,
    datasets=snakemake.params.datasets,
    draft=snakemake.params.draft,
)

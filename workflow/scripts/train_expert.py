from steadyhand.pipeline.job import start
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.wildcards.task)
expert = task.make_expert(snakemake.params.seed, **snakemake.params.options)
expert.save(snakemake.output.expert)

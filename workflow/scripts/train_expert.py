from steadyhand.pipeline.job import start
from steadyhand.simulation.own_expert import load_expert
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.wildcards.task)
seed, options = snakemake.params.seed, snakemake.params.options
if "file" in options:
    expert = load_expert(options["file"], task, seed, options["min_return"])
else:
    expert = task.make_expert(seed, **options)
expert.save(snakemake.output.expert)

from steadyhand.files.demonstrations import save_demonstrations
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.policy import load_policy
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.simulation.world import World
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.params.task)
expert = load_policy(snakemake.input.expert)
world = World.from_config(snakemake.params.world)

with atomic_folder(snakemake.output.folder) as folder:
    # The size is no part of the seed, so a larger set of episodes begins with the smaller one.
    for label, seed in job_seeds(snakemake, "demonstrations").items():
        demos = demonstrate(task, expert, world, int(snakemake.wildcards.size), seed)
        save_demonstrations(demos, seed_file(folder, label))

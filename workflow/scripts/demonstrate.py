from steadyhand.noise import Noise
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.policy import load_policy
from steadyhand.rollouts import demonstrate
from steadyhand.simulation.catalogue import load_task
from steadyhand.storage import save_demonstrations

start(snakemake)
task = load_task(snakemake.params.task)
expert = load_policy(snakemake.input.expert)
noise = Noise.from_config(snakemake.params.noise)

with atomic_folder(snakemake.output.folder) as folder:
    # The size is no part of the seed, so a larger set of episodes begins with the smaller one.
    for label, seed in job_seeds(snakemake, "demonstrations").items():
        demos = demonstrate(task, expert, noise, int(snakemake.wildcards.size), seed)
        save_demonstrations(demos, seed_file(folder, label))

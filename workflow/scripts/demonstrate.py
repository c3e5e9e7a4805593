from steadyhand.files.demonstrations import save_demonstrations
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.policy import load_policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.params.task)
expert = load_policy(snakemake.input.expert)
noise = Noise.from_config(snakemake.params.noise)

with atomic_folder(snakemake.output.folder) as folder:
    # The size is no part of the seed, so a larger set of episodes begins with the smaller one.
    for label, seed in job_seeds(snakemake, "demonstrations").items():
        demos = demonstrate(task, expert, noise, int(snakemake.wildcards.size), seed)
        save_demonstrations(demos, seed_file(folder, label))

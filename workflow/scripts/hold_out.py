from steadyhand.files.demonstrations import save_demonstrations
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.policy import load_policy
from steadyhand.simulation.held_out import label_test_states
from steadyhand.simulation.noise import Noise
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.params.task)
expert = load_policy(snakemake.input.expert)
noises = {"noisy": Noise.from_config(snakemake.params.noise), "clean": None}

with atomic_folder(snakemake.output.folder) as folder:
    for label, seed in job_seeds(snakemake, "test states").items():
        for name, noise in noises.items():
            test = label_test_states(task, expert, noise, snakemake.params.episodes, seed)
            save_demonstrations(test, seed_file(folder, label, name))

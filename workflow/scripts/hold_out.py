from steadyhand.files.demonstrations import save_demonstrations
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.policy import load_policy
from steadyhand.simulation.held_out import label_test_states
from steadyhand.simulation.world import World
from steadyhand.tasks import load_task

start(snakemake)
task = load_task(snakemake.params.task)
expert = load_policy(snakemake.input.expert)
world = World.from_config(snakemake.params.world)

with atomic_folder(snakemake.output.folder) as folder:
    for label, seed in job_seeds(snakemake, "test states").items():
        for name, met in (("noisy", world), ("clean", world.calm)):
            test = label_test_states(task, expert, met, snakemake.params.episodes, seed)
            save_demonstrations(test, seed_file(folder, label, name))

from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.pipeline.job import job_seeds, seed_file, start
from steadyhand.pipeline.tables import SCORE_COLUMNS, run_cells, write_table
from steadyhand.policy import load_policy
from steadyhand.simulation.scores import score
from steadyhand.simulation.world import World
from steadyhand.tasks import load_task

start(snakemake)
wildcards, inputs = snakemake.wildcards, snakemake.input
task = load_task(snakemake.params.task)
world = World.from_config(snakemake.params.world)

rows = []
# Neither method nor size is part of the seed, so every policy meets the same starts and noise.
for label, seed in job_seeds(snakemake, "rollouts").items():
    is_expert = wildcards.method == "expert"
    policy = load_policy(inputs.policies if is_expert else seed_file(inputs.policies, label))
    tests = {
        name: load_demonstrations(seed_file(inputs.test_states, label, name))
        for name in ("noisy", "clean")
    }
    scores = score(task, policy, world, **tests, rollouts=snakemake.params.rollouts, seed=seed)
    for metric, value in scores.items():
        rows.append({**run_cells(wildcards, label), "metric": metric, "value": float(value)})
write_table(snakemake.output.scores, SCORE_COLUMNS, rows)

from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.pipeline.tables import CHOICE_COLUMNS, run_cells, write_table
from steadyhand.policy import load_policy
from steadyhand.simulation.validation import validation_returns
from steadyhand.simulation.world import World
from steadyhand.tasks import load_task

start(snakemake)
params = snakemake.params
task, world = load_task(params.task), World.from_config(params.world)
folders = dict(zip(params.points, snakemake.input.points, strict=True))

rows = []
with atomic_folder(snakemake.output.policies) as winners:
    # Each seed chooses for itself, so that the seeds stay independent repetitions.
    for label, seed in job_seeds(snakemake, "validation").items():
        policies = {name: load_policy(seed_file(folder, label)) for name, folder in folders.items()}
        returns = validation_returns(task, policies, world, params.episodes, seed)
        winner = max(returns, key=returns.__getitem__)
        policies[winner].save(seed_file(winners, label))
        for name, value in returns.items():
            cells = {"point": name, "validation_return": value, "chosen": name == winner}
            rows.append(run_cells(snakemake.wildcards, label) | cells)
write_table(snakemake.output.choices, CHOICE_COLUMNS, rows)

import logging

from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.fitting import fit_many
from steadyhand.pipeline.job import atomic_folder, job_seeds, seed_file, start
from steadyhand.pipeline.tables import CURVE_COLUMNS, run_cells, write_table
from steadyhand.simulation.noise import Noise
from steadyhand.tasks import load_task

start(snakemake)
wildcards, params = snakemake.wildcards, snakemake.params

options = dict(params.options)
if hint := params.noise_hint:
    options["horizon"] = hint["lag"] or Noise.from_config(hint["process"]).memory or 1
if params.simulated_task and hasattr(task := load_task(params.simulated_task), "make_simulator"):
    options["simulator"] = task.make_simulator()

log = logging.getLogger("steadyhand")
log.info("fitting %s with %s", params.method, options)
# A variant starts from its method's weights, so only its options tell the two apart.
seeds = job_seeds(snakemake, "fit", params.method, wildcards.size)
datasets = [load_demonstrations(seed_file(snakemake.input.demonstrations, each)) for each in seeds]
# A simulated log has no faults, and the methods are compared on exactly what was simulated.
policies = fit_many(datasets, params.method, list(seeds.values()), repair=False, **options)

rows = []
with atomic_folder(snakemake.output.policies) as folder:
    for label, policy in zip(seeds, policies, strict=True):
        policy.save(seed_file(folder, label))
        log.info("seed %d: %s", label, policy.info.get("summary", "done"))
        curve = policy.info.get("learning_curve", {"step": [], "loss": []})
        for step, loss in zip(curve["step"], curve["loss"], strict=True):
            rows.append({**run_cells(wildcards, label), "step": step, "loss": loss})
write_table(snakemake.output.curves, CURVE_COLUMNS, rows)

from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.fitting import fit
from steadyhand.pipeline.job import start

start(snakemake)
demos = load_demonstrations(snakemake.input.demonstrations)
options = snakemake.params.options | {"repair": snakemake.params.repair}
# The config's seed as it is, so that the command line and Python give the same policy.
policy = fit(demos, snakemake.params.method, snakemake.params.seed, **options)
print(policy.info.get("summary", ""))
policy.save(snakemake.output.policy)

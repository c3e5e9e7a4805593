from steadyhand.fitting import fit
from steadyhand.pipeline.job import start
from steadyhand.storage import load_demonstrations

start(snakemake)
demos = load_demonstrations(snakemake.input.demonstrations)
# The config's seed as it is, so that the command line and Python give the same policy.
policy = fit(demos, snakemake.wildcards.method, snakemake.params.seed, **snakemake.params.options)
print(policy.info.get("summary", ""))
policy.save(snakemake.output.policy)

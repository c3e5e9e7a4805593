from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.fitting import fit
from steadyhand.pipeline.job import start

start(snakemake)
demos = load_demonstrations(snakemake.input.demonstrations)
# The config's seed as it is, so that the command line and Python give the same policy.
policy = fit(demos, snakemake.wildcards.method, snakemake.params.seed, **snakemake.params.options)
print(policy.info.get("summary", ""))
policy.save(snakemake.output.policy)

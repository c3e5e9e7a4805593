# snakemake --profile profiles/slurm
executor: slurm

# Your site's settings. Left out, Slurm's defaults for your user apply.
default-resources:
  # slurm_partition: short
  # slurm_account: my-project

jobs: 50 # queued or running at once
cores: 1 # for each submission: the jobs of a group run one after another
local-cores: 2 # for the tables and the report, which are made where Snakemake runs
retries: 2 # each with more memory and time
latency-wait: 60 # seconds for a file to appear on a shared disk
slurm-init-seconds-before-status-checks: 10

# Where Slurm keeps no accounts, the plugin would wait on sacct for ever.
__use_yte__: true
__definitions__:
  - from subprocess import getstatusoutput
?if getstatusoutput("sacct --allocations --starttime now")[0]:
  slurm-status-command: squeue

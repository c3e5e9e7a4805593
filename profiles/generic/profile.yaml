# snakemake --profile profiles/generic
executor: cluster-generic

# Your site's settings. Left out, the scheduler's defaults for your user apply.
default-resources:
  scheduler: pbs # pbs, sge or lsf
  # queue: all.q
  # account: my-project

jobs: 50 # queued or running at once
cores: 1 # for each submission: the jobs of a group run one after another
local-cores: 2 # for the tables and the report, which are made where Snakemake runs
retries: 2 # each with more memory and time
latency-wait: 60 # seconds for a file to appear on a shared disk
cluster-generic-submit-cmd: submit.py
cluster-generic-status-cmd: status.py
cluster-generic-cancel-cmd: cancel.py

# Diagnose logs and fit policies to them, without the paper's studies. Copy this file, point it at
# your logs and run: snakemake --cores 8 --configfile config/logs.yaml
results: results-logs

logs:
  example:
    path: example_logs.csv  # A file or folder in any format that `steadyhand fit` reads.
    # The rest may be left out: columns are then inferred, and the method is whitened_bc.
    states: [state_position, state_velocity]
    actions: [action_force]
    episode: episode
    methods:
      whitened_bc: {}
      two_stage: {horizon: 5}

# Snakemake reads this file on every run, with or without --profile.
rerun-incomplete: true # the same command resumes a killed run
show-failed-logs: true
scheduler: greedy # the default starts a solver whenever a job ends

# On a cluster, the jobs of a group share one submission. A local run ignores groups.
groups:
  demonstrate: data
  hold_out: data
  train: fits
  evaluate: scores # apart from the fits, or a sweep's choice would tie all its points together
  compute_ill_posedness: figures
  check_theory: figures
  summarise_scores: figures
  compare_to_bound: figures
  check_paper: figures
  plot_episode_norm: figures
  plot_ill_posedness: figures
  record_flights: figures
  plot_confounding: figures
  animate_flights: figures
  compare_methods: figures
  plot_baseline: figures
  plot_scores: figures
  plot_gain_error: figures
  plot_learning_curves: figures
  plot_theory: figures
group-components: # chains of jobs in one submission
  data: 8
  fits: 4
  scores: 25
  figures: 100

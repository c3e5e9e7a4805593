# Experts, trained by PPO where the task has no closed form.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - box2d-py=2.3.8
  - gymnasium=1.2.3
  - numpy=2.5.4
  - pygame=2.6.1
  - pytorch-cpu=2.13.0
  - scipy=1.18.1
  - stable-baselines3=2.7.1

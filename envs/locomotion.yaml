# Every job that loads half_cheetah or ant, which name this file.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - gymnasium=1.2.3
  - imageio=2.38.1
  - llvmlite=0.50.0
  - mujoco-python=3.12.0
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pytorch-cpu=2.13.0
  - scipy=1.18.1
  - stable-baselines3=2.7.1
  - threadpoolctl=3.7.0

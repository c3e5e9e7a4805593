# Every job that loads half_cheetah or ant, which name this file.
# Gymnasium's MuJoCo tasks import packaging without declaring it.
channels: [conda-forge]
dependencies:
  - python=3.14.8
  - imageio=2.38.1
  - llvmlite=0.47.0
  - numba=0.65.1
  - numpy=2.4.6
  - packaging=26.3
  - pandas=3.0.6
  - pip=26.2.1
  - pytorch-cpu=2.10.0
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - pip:
      - gymnasium==1.4.0
      - mujoco==4.2.0
      - stable-baselines3==2.9.2

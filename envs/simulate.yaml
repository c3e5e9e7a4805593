# Demonstrations, rollouts and scores.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - box2d-py=2.3.8
  - gymnasium=1.2.3
  - numpy=2.5.4
  - pandas=3.0.6
  - pygame=2.6.1
  - scipy=1.18.1
  # pygame imports pkg_resources. Without this one it would find the launcher's, and crash.
  - setuptools=81.0.0

# Demonstrations, rollouts and scores.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - box2d-py=2.3.8
  - gymnasium=1.2.3
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pygame=2.6.1
  - safetensors=0.8.0
  - scipy=1.18.1

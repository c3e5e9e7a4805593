# Tables, theory checks and figures.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pillow=12.3.0
  - safetensors=0.8.0
  - scipy=1.18.1
  - seaborn-base=0.13.2

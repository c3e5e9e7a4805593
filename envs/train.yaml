# Every method. DoubIL steps the task's simulator.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - box2d-py=2.3.8
  - gymnasium=1.2.3
  - llvmlite=0.50.0
  - numba=0.68.0
  - numpy=2.5.4
  - pygame=2.6.1
  - pytorch-cpu=2.13.0
  - scipy=1.18.1
  - threadpoolctl=3.7.0

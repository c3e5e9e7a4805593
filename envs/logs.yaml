# Reading, diagnosing and fitting a user's logs.
channels: [conda-forge]
dependencies:
  - python=3.14.8
  - charset-normalizer=3.5.2
  - h5py=3.16.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - llvmlite=0.47.0
  - numba=0.65.1
  - numpy=2.4.6
  - pandas=3.0.6
  - pip=26.2.1
  - pyarrow=24.0.0
  - pytorch-cpu=2.10.0
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - zarr=3.3.0
  - pip:
      - clevercsv==0.8.5

# Reading, diagnosing and fitting a user's logs.
channels: [conda-forge]
dependencies:
  - python=3.12.15
  - charset-normalizer=3.5.2
  - h5py=3.16.0
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - llvmlite=0.50.0
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pip=26.2.1
  - pyarrow=25.0.0
  - pytorch-cpu=2.13.0
  - scipy=1.18.1
  - threadpoolctl=3.7.0
  - zarr=3.4.1
  - pip:
      - clevercsv==0.8.5  # Not on conda-forge. The version is that of requirements.lock.

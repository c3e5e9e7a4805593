# Demonstrations, rollouts and scores.
channels: [conda-forge]
dependencies:
  - python=3.14.8
  - numpy=2.4.6
  - pandas=3.0.6
  - pip=26.2.1
  - scipy=1.18.1
  - swig=4.5.1
  - pip:
      - box2d-py==2.3.8
      - gymnasium==1.4.0
      - pygame-ce==2.5.9

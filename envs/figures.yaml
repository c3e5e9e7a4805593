# Tables, theory checks and figures.
channels: [conda-forge]
dependencies:
  - python=3.14.8
  - docutils=0.23
  - jinja2=3.1.6
  - markupsafe=3.0.4
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - pandas=3.0.6
  - pillow=12.3.0
  - pygraphviz=1.14
  - scipy=1.18.1
  - seaborn-base=0.13.2

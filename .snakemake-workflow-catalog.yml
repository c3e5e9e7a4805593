# What the Snakemake workflow catalogue shows under standardised usage.
usage:
  mandatory-flags:
    desc: >-
      Run from a clone of the repository, since the Snakefile imports the library in workflow/src.
      No flag is needed; config/README.md explains the config.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true

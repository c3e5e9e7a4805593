"""What the Snakemake workflow needs besides science: config checks, reruns, records, the report.

The launcher may hold only Snakemake, so whatever a Snakefile imports from here does without NumPy.
"""

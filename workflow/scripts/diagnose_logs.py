from steadyhand.diagnostics.diagnosis import diagnose
from steadyhand.files.atomic import atomic_path
from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.pipeline.job import start

start(snakemake)
demos = load_demonstrations(snakemake.input.demonstrations)
# The config's seed as it is, so that the command line and Python give the same diagnosis.
diagnosis = diagnose(demos, snakemake.params.seed, repair=snakemake.params.repair)
print(diagnosis.summary())
diagnosis.save_html(snakemake.output.html, title=snakemake.wildcards.dataset)
with atomic_path(snakemake.output.json) as scratch:
    scratch.write_text(diagnosis.to_json(), encoding="utf-8")

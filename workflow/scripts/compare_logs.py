from steadyhand.contest.scoring import compare
from steadyhand.files.atomic import atomic_path
from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.pipeline.job import start

start(snakemake)
demos, params = load_demonstrations(snakemake.input.demonstrations), snakemake.params
result = compare(demos, params.candidates, seed=params.seed, repair=params.repair)
print(result.summary())
result.save_html(snakemake.output.html, title=snakemake.wildcards.dataset)
with atomic_path(snakemake.output.json) as scratch:
    scratch.write_text(result.to_json(), encoding="utf-8")

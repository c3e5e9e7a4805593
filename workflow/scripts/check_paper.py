from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.pipeline.job import seed_file, start
from steadyhand.policy import load_policy
from steadyhand.study.analysis.frames import write_frame
from steadyhand.study.analysis.paper_checks import paper_checks
from steadyhand.tasks.lunar_lander import ACTION_BOUNDS

start(snakemake)
inputs, settings = snakemake.input, snakemake.params.settings
training = {
    size: [load_demonstrations(seed_file(folder, seed)) for seed in settings["seeds"]]
    for size, folder in zip(settings["sizes"], inputs.demonstrations, strict=True)
}
tests = {
    name: [
        load_demonstrations(seed_file(inputs.test_states, seed, name)) for seed in settings["seeds"]
    ]
    for name in ("noisy", "clean")
}
table = paper_checks(load_policy(inputs.expert), training, tests, ACTION_BOUNDS)
write_frame(table, snakemake.output.table)

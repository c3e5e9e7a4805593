from steadyhand.pipeline.job import seed_file, start
from steadyhand.policy import load_policy
from steadyhand.simulation.world import World
from steadyhand.study.analysis.flights import estimate_confounding, fly, typical_episode
from steadyhand.study.analysis.frames import write_frame
from steadyhand.tasks import lunar_lander

start(snakemake)
inputs, settings = snakemake.input, snakemake.params.settings
learners = {
    method: load_policy(seed_file(inputs[method], settings["trained_with"]))
    for method in ("bc", "residuil")
}
policies = {"expert": load_policy(inputs.expert), **learners}
world = World.from_config(snakemake.params.world).deployed

flights = fly(lunar_lander, policies, world, settings["episodes"], settings["seed"])
write_frame(estimate_confounding(flights, **learners), snakemake.output.confounding)
write_frame(typical_episode(flights), snakemake.output.flights)

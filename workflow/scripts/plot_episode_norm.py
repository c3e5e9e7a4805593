from steadyhand.analysis.frames import read_frame
from steadyhand.analysis.intervals import summarise
from steadyhand.figures.canvas import save
from steadyhand.figures.episode_norm import plot_episode_norm
from steadyhand.pipeline.job import start

start(snakemake)
summary = summarise(read_frame(snakemake.input.scores))
for test in ("noisy", "clean"):
    paths = snakemake.output[f"{test}_png"], snakemake.output[f"{test}_pdf"]
    save(
        plot_episode_norm(summary, test, snakemake.params.noise),
        paths,
        draft=snakemake.params.draft,
    )

from steadyhand.pipeline.job import start
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.analysis.intervals import summarise
from steadyhand.study.figures.canvas import save
from steadyhand.study.figures.episode_norm import plot_episode_norm
from steadyhand.study.figures.looks import as_looks

start(snakemake)
looks = as_looks(snakemake.params.looks)
summary = summarise(read_frame(snakemake.input.scores))
for test in ("noisy", "clean"):
    paths = snakemake.output[f"{test}_png"], snakemake.output[f"{test}_pdf"]
    save(
        plot_episode_norm(summary, test, snakemake.params.noise, looks),
        paths,
        draft=snakemake.params.draft,
    )

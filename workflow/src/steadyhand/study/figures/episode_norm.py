"""The paper's two error figures, with its published means beside ours."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from steadyhand.study.analysis import published
from steadyhand.study.analysis.intervals import spread_words
from steadyhand.study.figures import canvas, comparison
from steadyhand.study.figures.looks import Looks


def plot_episode_norm(summary: pd.DataFrame, test: str, noise: str, looks: Looks) -> Figure:
    """`test` is "noisy" or "clean"."""
    title = f"Error on {test} test states of the lander"
    figure, ((ours, theirs),) = canvas.new_figure(title, 1, 2, (4.6, 3.9), sharey=True)
    rows = summary[(summary["metric"] == f"episode_norm_{test}") & (summary["noise"] == noise)]
    comparison.against_episodes(ours, rows[rows["method"] != "expert"], looks)
    for method, means in published.EPISODE_NORM[test].items():
        look = looks[method]
        style = {"color": look.color, "marker": look.marker, "linestyle": "--"}
        sns.lineplot(x=published.SIZES, y=means, label=look.text, legend=False, ax=theirs, **style)
    ours.set_title(f"Ours: {spread_words(rows)}")
    ours.set_ylabel("Norm of an episode's action errors\n(the paper's “MSE”)")
    theirs.set(
        title=f"Published means, {published.CREDIT}",
        xlabel="Training episodes",
        xticks=published.SIZES,
    )
    theirs.grid(False, axis="x")
    canvas.log_axis(ours)
    canvas.shared_legend(figure, looks)
    return figure

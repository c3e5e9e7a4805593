"""One metric of any study, with noise and without."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from steadyhand.study.analysis.intervals import as_shown, spread_words
from steadyhand.study.figures import canvas, comparison
from steadyhand.study.figures.looks import Looks

WIDEST_PANEL = 7.0  # In inches, of two that stand side by side.
METRICS = {
    "mse": ("action error", "Mean squared error of the action", "test states"),
    "return": ("return", "Mean return of an episode", "rollouts"),
}


def plot_scores(
    summary: pd.DataFrame, study: str, metric: str, noises: comparison.Noises, looks: Looks
) -> Figure:
    subject, axis_label, measured_on = METRICS[metric]
    if metric != "return":
        summary = summary[summary["method"] != "expert"]  # Its error is zero by definition.
    views = comparison.views(summary, noises)
    width = max(4.6, 0.75 * max(len(view.noises) for view in views))
    title = f"Study “{study}”: {subject}, {spread_words(summary)}"
    sharing = "row" if metric == "mse" else "none"  # Noise shifts returns by more than methods do.
    columns = 2 if width < WIDEST_PANEL else 1
    grid = 2 * len(views) // columns, columns
    figure, axes = canvas.new_figure(title, *grid, (width, 3.4), sharey=sharing)
    for view, pair in zip(views, axes.reshape(-1, 2), strict=True):
        for ax, test in zip(pair, ("noisy", "clean"), strict=True):
            rows = summary[summary["metric"] == f"{metric}_{test}"]
            which = comparison.draw(ax, rows, view, noises, looks)
            ax.set_title(f"{test.capitalize()} {measured_on} ({which})")
            if metric == "return":
                _scale_returns(ax, as_shown(view.select(rows)))
    for ax in axes[:, 0]:
        ax.set_ylabel(axis_label)
        if metric != "return":
            canvas.log_axis(ax)
    canvas.shared_legend(figure, looks)
    return figure


def _scale_returns(ax: Axes, rows: pd.DataFrame) -> None:
    """Costs can span decades: an unstable policy's has no limit."""
    means = rows["mean"][np.isfinite(rows["mean"])]
    if means.max() < 0 and means.min() < 100 * means.max():
        ax.set_yscale("symlog", linthresh=-means.max() / 10)
        ends = rows[["mean", "low", "high"]].to_numpy()
        low, high = ends[np.isfinite(ends)].min(), ends[np.isfinite(ends)].max()
        ax.set_ylim(2 * low, high / 2 if high < 0 else 2 * high)

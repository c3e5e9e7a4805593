"""One metric of any study, with noise and without."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from steadyhand.study.figures import canvas, comparison

METRICS = {
    "mse": ("action error", "Mean squared error of the action", "test states"),
    "return": ("return", "Mean return of an episode", "rollouts"),
}


def plot_scores(
    summary: pd.DataFrame, study: str, metric: str, noises: comparison.Noises
) -> Figure:
    subject, axis_label, measured_on = METRICS[metric]
    if metric != "return":
        summary = summary[summary["method"] != "expert"]  # Its error is zero by definition.
    views = comparison.views(summary, noises)
    width = max(4.6, 0.75 * max(len(view.noises) for view in views))
    title = f"Study “{study}”: {subject}, mean and 95% interval over seeds"
    sharing = "row" if metric == "mse" else "none"  # Noise shifts returns by more than methods do.
    figure, axes = canvas.new_figure(title, len(views), 2, (width, 3.4), sharey=sharing)
    for view, pair in zip(views, axes, strict=True):
        for ax, test in zip(pair, ("noisy", "clean"), strict=True):
            rows = summary[summary["metric"] == f"{metric}_{test}"]
            which = comparison.draw(ax, rows, view, noises)
            ax.set_title(f"{test.capitalize()} {measured_on} ({which})")
            if metric == "return":
                _scale_returns(ax, view.select(rows)["mean"])
        pair[0].set_ylabel(axis_label)
        if metric != "return":
            canvas.log_y(pair[0])
    canvas.shared_legend(figure)
    return figure


def _scale_returns(ax: Axes, means: pd.Series) -> None:
    """Costs can span decades: an unstable policy's has no limit."""
    means = means[np.isfinite(means)]
    if means.max() < 0 and means.min() < 100 * means.max():
        ax.set_yscale("symlog", linthresh=-means.max() / 10)
        ax.set_ylim(2 * means.min(), means.max() / 2)

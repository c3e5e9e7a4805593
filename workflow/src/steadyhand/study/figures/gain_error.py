"""Error in the LQG gain, against data, against memory and where our assumptions fail."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from steadyhand.study.analysis.intervals import spread_words
from steadyhand.study.figures import canvas, comparison
from steadyhand.study.figures.comparison import View
from steadyhand.study.figures.looks import Looks

BOUND_LABEL = "Cramér-Rao bound"


def plot_gain_error(
    errors: pd.DataFrame, study: str, noises: comparison.Noises, looks: Looks
) -> Figure:
    """`errors` is a table from `analysis.intervals.compare_to_bound`."""
    title = f"Study “{study}”: error in the gain, {spread_words(errors)}"
    rows = errors.rename(columns={"rms": "mean"})
    bounded = set(rows.loc[rows["bound"].notna(), "noise"])
    views = [part for view in comparison.views(rows, noises) for part in _split(view, bounded)]
    if not views:
        figure, axes = canvas.new_figure(title, 1, 1)
        canvas.say_empty(axes[0, 0], "No method of this study fits a linear policy.")
        return figure

    widths = [4 if view.size is None else max(len(view.noises), 3) for view in views]
    figure, (axes,) = canvas.new_figure(
        title, 1, len(views), (3.9, 4.2), sharey=True, width_ratios=widths
    )
    for ax, view in zip(axes, views, strict=True):
        which = comparison.draw(ax, rows, view, noises, looks)
        holds = view.noises[0] in bounded
        ax.set_title(f"{'Gaussian ARMA from rest' if holds else 'No bound known'}\n{which}")
        if holds:
            _draw_bound(ax, view.select(rows), view)
    axes[0].set_ylabel(r"Root mean square over seeds of $\Vert\hat{K} - K\Vert$")
    canvas.log_axis(axes[0])
    canvas.shared_legend(figure, looks)
    return figure


def _split(view: View, bounded: set[str]) -> list[View]:
    parts = ([name for name in view.noises if (name in bounded) == side] for side in (True, False))
    return [View(names, view.size) for names in parts if names]


def _draw_bound(ax: Axes, rows: pd.DataFrame, view: View) -> None:
    if view.size is None:
        bounds = rows.groupby("trajectories")["bound"].first()
        ax.plot(bounds, color="black", label=BOUND_LABEL)
        if len(bounds) == 1:
            ax.axhline(bounds.item(), color="black")
    else:
        for place, bound in enumerate(rows.groupby("noise")["bound"].first()[view.noises]):
            ax.plot([place - 0.4, place + 0.4], [bound, bound], color="black", label=BOUND_LABEL)

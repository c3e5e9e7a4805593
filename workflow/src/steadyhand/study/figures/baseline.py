"""Each method against the study's baseline, with a line for each noise."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from steadyhand.study.analysis.intervals import as_shown, spread_words
from steadyhand.study.analysis.paired import OVERALL, against
from steadyhand.study.figures import canvas, comparison
from steadyhand.study.figures.looks import Looks

PANELS = {
    "mse_noisy": ("Error on noisy states", "Ratio to {}; lower is better"),
    "return_noisy": ("Return of noisy rollouts", "Difference from {}; higher is better"),
    "return_clean": ("Return of clean rollouts", "Difference from {}; higher is better"),
}


def plot_baseline(
    pairs: pd.DataFrame, study: str, baseline: str, noises: comparison.Noises, looks: Looks
) -> Figure:
    """`pairs` is a table from `analysis.paired`."""
    rows = as_shown(against(pairs, baseline))
    labels = comparison.noise_labels(noises) | {OVERALL: OVERALL}
    place = {name: place for place, name in enumerate([*comparison.by_memory(noises), OVERALL])}
    cases = set(zip(rows["noise"], rows["trajectories"], strict=True))
    ordered = sorted(cases, key=lambda case: (place[case[0]], case[1]))
    one_size = rows["trajectories"].nunique() == 1
    names = [labels[noise] + f", {size} episodes" * (not one_size) for noise, size in ordered]

    title = f"Study “{study}” against {looks[baseline].text}: paired {spread_words(rows)}"
    height = 1.2 + len(ordered) * max(0.34, 0.09 * rows["method"].nunique())
    figure, (axes,) = canvas.new_figure(title, 1, len(PANELS), (3.7, height), sharey=True)
    for ax, (metric, (subject, measure)) in zip(axes, PANELS.items(), strict=True):
        own = rows[rows["metric"] == metric]
        is_ratio = metric == "mse_noisy"
        ax.axvline(int(is_ratio), color=looks[baseline].color, label=looks[baseline].text)
        _draw(ax, own, ordered, looks)
        ax.set(title=subject, xlabel=measure.format(looks[baseline].text))
        comparison.name_failures(ax, own, looks)
        if is_ratio:
            canvas.log_axis(ax, "x")
        else:
            _scale_gaps(ax, own)
    axes[0].set_yticks(range(len(ordered)), names)
    axes[0].set_ylim(len(ordered) - 0.5, -0.5)
    for label, (noise, _) in zip(axes[0].get_yticklabels(), ordered, strict=True):
        label.set_weight("bold" if noise == OVERALL else "normal")
    canvas.shared_legend(figure, looks)
    return figure


def _draw(ax: Axes, rows: pd.DataFrame, cases: list[tuple[str, int]], looks: Looks) -> None:
    for line in range(0, len(cases), 2):
        ax.axhspan(line - 0.5, line + 0.5, color="0.96", linewidth=0, zorder=0)
    for method, shift in comparison.shifts(rows, 1.4).items():
        own = rows[rows["method"] == method].set_index(["noise", "trajectories"]).reindex(cases)
        places, look = np.arange(len(cases)) + shift, looks[method]
        size = 10 if method == "expert" else None  # A star looks smaller than it is.
        ax.hlines(places, own["low"], own["high"], color=look.color, linewidth=1.1, alpha=0.75)
        ax.plot(own["mean"], places, look.marker, color=look.color, label=look.text, ms=size)
    ax.grid(False, axis="y")


def _scale_gaps(ax: Axes, rows: pd.DataFrame) -> None:
    """One policy that loses control would squeeze all other gaps into a line."""
    gaps = rows["mean"].abs()[np.isfinite(rows["mean"])]
    if gaps.max() > 20 * gaps.median() > 0:
        ax.set_xscale("symlog", linthresh=10 ** np.ceil(np.log10(gaps.median())), linscale=2)
        ax.tick_params(axis="x", labelrotation=90)

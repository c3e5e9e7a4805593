"""The page that every figure is drawn on, and how it is saved."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from steadyhand.files.atomic import atomic_path
from steadyhand.study.figures.looks import KNOWN, Looks

DRAFT_NOTICE = "QUICK RUN: THESE ARE NOT THE REAL RESULTS"
INK = "0.25"  # For whatever is not a method.
MEASURED = {"facecolor": "white", "edgecolor": "black", "linewidth": 1, "zorder": 3}
THEME = {
    "axes.edgecolor": "0.6",
    "grid.color": "0.92",
    "xtick.bottom": True,
    "ytick.left": True,
    "legend.edgecolor": "none",
    "legend.framealpha": 1.0,
    "lines.markersize": 6.5,
    "lines.markeredgecolor": "white",
    "lines.markeredgewidth": 0.5,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "pdf.fonttype": 42,  # Text stays text, as journals ask.
}


def new_figure(
    title: str, rows: int, columns: int, panel: tuple[float, float] = (4.6, 3.4), **grid: Any
) -> tuple[Figure, np.ndarray]:
    """A figure and its (rows, columns) axes. `panel` is one panel's size in inches."""
    sns.set_theme("paper", "whitegrid", font="DejaVu Sans", font_scale=1.1, rc=THEME)
    size = max(panel[0] * columns, 7.0), panel[1] * rows + 0.8
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(title, weight="bold")
    axes = figure.subplots(rows, columns, squeeze=False, **grid)
    sns.despine(figure)
    return figure, axes


def log_axis(ax: Axes, which: Literal["x", "y"] = "y") -> None:
    """A log axis with plain numbers, and enough of them where the data span under a decade."""
    getattr(ax, f"set_{which}scale")("log", nonpositive="mask")
    axis = getattr(ax, f"{which}axis")
    low, high = getattr(ax, f"get_{which}lim")()
    decades = np.log10(high / low) * (2 if which == "x" else 1)  # Numbers are wider than tall.
    if decades < 3.5:
        steps = range(1, 10) if decades < 0.8 else (1, 2, 3, 5, 7) if decades < 1.7 else (1, 2, 5)
        axis.set_major_locator(LogLocator(subs=list(steps)))
    if np.log10(high / low) < 3.5:
        axis.set_major_formatter("{x:g}")
    axis.set_ticks([], minor=True)


def say_empty(ax: Axes, reason: str) -> None:
    ax.set_axis_off()
    ax.text(0.5, 0.5, reason, ha="center", va="center", color=INK, transform=ax.transAxes)


def shared_legend(figure: Figure, looks: Looks = KNOWN) -> None:
    """One legend below all panels, in place of each panel's own."""
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        for label, handle in zip(labels, handles, strict=True):
            entries.setdefault(label, handle)
        if legend := ax.get_legend():
            legend.remove()
    if not entries:
        return
    rank = {look.text: place for place, look in enumerate(looks.values())}
    labels = sorted(entries, key=lambda label: rank.get(label, len(rank)))
    inches = max(1.3, 0.6 + 0.07 * max(map(len, labels)))
    lines = np.ceil(len(labels) / max(int(figure.get_figwidth() / inches), 1))
    layout = {"ncols": int(np.ceil(len(labels) / lines)), "columnspacing": 1.4}
    figure.legend([entries[each] for each in labels], labels, loc="outside lower center", **layout)


def mark_draft(figure: Figure) -> None:
    figure.suptitle(f"{DRAFT_NOTICE}\n{figure.get_suptitle()}", color="#B00020", weight="bold")


def save(figure: Figure, paths: Iterable[str | os.PathLike[str]], *, draft: bool) -> None:
    """Write each path in the format of its suffix. Equal figures give equal bytes."""
    if draft:
        mark_draft(figure)
    for path in paths:
        undated = {"CreationDate": None} if Path(path).suffix == ".pdf" else None
        with atomic_path(path) as scratch:
            figure.savefig(scratch, dpi=150, metadata=undated)
        figure.set_layout_engine("none")  # Laying out is slow, and once serves every format.

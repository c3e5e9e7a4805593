"""The comparison as a page: the verdict, the table, and replayed paths beside logged ones."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from steadyhand.pages import COLOURS, fill, image

if TYPE_CHECKING:
    from steadyhand.contest.result import Comparison

MOST_COLUMNS = 4
QUANTILES = (0.25, 0.5, 0.75)
LONGEST_LABEL = 28


def render(result: Comparison, title: str) -> str:
    columns = min(len(result.replay.scale), MOST_COLUMNS)
    return fill(
        Path(__file__).with_name("page.html"),
        title=f"Comparison of policies{title and f' on {title}'}",
        result=result,
        rows=result.table.to_dict("records"),
        colours=COLOURS,
        paths=image(partial(_draw_paths, result, columns), 11, 0.9 + 1.9 * columns),
    )


def _draw_paths(result: Comparison, count: int, figure: Figure) -> None:
    """Typical windows, in the state columns where the policies differ most from the log."""
    windows, names = result.replay.windows, list(result.errors)[: len(COLOURS)]
    squares = np.mean([(result.paths[name] - windows.states) ** 2 for name in names], axis=0)
    squares /= result.replay.scale**2
    columns = np.sort(np.argsort(-squares.mean(0))[:count])
    strays = np.add.reduceat(squares.mean(1), windows.starts) / windows.lengths
    long = np.flatnonzero(windows.lengths >= np.median(windows.lengths))
    ranked = long[np.argsort(strays[long])]
    shown = dict.fromkeys(ranked[(np.array(QUANTILES) * len(ranked)).astype(int)])

    grid = figure.subplots(count, len(shown), squeeze=False, sharex="col")
    for window, panels in zip(shown, grid.T, strict=True):
        rows = windows.starts[window] + np.arange(windows.lengths[window])
        times = np.arange(len(rows)) * (windows.step_seconds or 1)
        for column, axes in zip(columns, panels, strict=True):
            axes.plot(times, windows.states[rows, column], color="#202124", linewidth=2)
            for name, colour in zip(names, COLOURS, strict=False):
                on_top = 3 - names.index(name) / len(names)
                axes.plot(times, result.paths[name][rows, column], colour, lw=1.3, zorder=on_top)
        panels[-1].set_xlabel("seconds" if windows.step_seconds else "steps")
    for column, axes in zip(columns, grid[:, 0], strict=True):
        axes.set_ylabel(windows.state_names[column][-LONGEST_LABEL:])
    labels = ["logged", *(name[-LONGEST_LABEL:] for name in names)]
    figure.legend(grid[0, 0].lines, labels, loc="outside upper center", ncols=min(len(labels), 5))

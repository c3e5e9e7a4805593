"""What a network reads: the last few states, with each angle as its sine and cosine."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from steadyhand.demonstrations import Demonstrations


def network_inputs(
    demos: Demonstrations,
    history: int = 1,
    angles: Sequence[int] = (),
    periods: Sequence[float] = (),
    rows: np.ndarray | None = None,
) -> np.ndarray:
    """What a `Policy` with these fields reads at each of `rows`, by default all, before scaling.

    Each state of the history gives `n + len(angles)` columns, so the current state comes last.
    """
    rows = np.arange(len(demos.states)) if rows is None else rows
    windows = demos.states[window_rows(demos, history, rows)]
    return encode(windows, angles, periods).reshape(len(rows), -1)


def window_rows(demos: Demonstrations, history: int, rows: np.ndarray) -> np.ndarray:
    """(rows, history), oldest first. The first row after a border or gap stands in for earlier."""
    reach = np.maximum(demos.history[rows, None], 0)
    return rows[:, None] - np.minimum(np.arange(history)[::-1], reach)


def encode(states: np.ndarray, angles: Sequence[int], periods: Sequence[float]) -> np.ndarray:
    """Each angle's sine takes its place, and the cosines follow the last column."""
    if not len(angles):
        return states
    radians = states[..., list(angles)] * radians_per_unit(periods)
    encoded = np.concatenate([states, np.cos(radians)], axis=-1)
    encoded[..., list(angles)] = np.sin(radians)
    return encoded


def radians_per_unit(periods: Sequence[float]) -> np.ndarray:
    return 2 * np.pi / np.array(periods) if len(periods) else np.ones(1)


def rewrap(table: np.ndarray, wraps: Sequence[Sequence], states: np.ndarray) -> np.ndarray:
    """Each `(column, low, period)` in its turn. A fourth number names a state to add first."""
    if not wraps:
        return table
    table = table.copy()
    for column, low, period, *base in wraps:
        table[..., column] = wrap(table[..., column] + states[..., base].sum(-1), low, period)
    return table


def wrap(angles: np.ndarray, low: float, period: float) -> np.ndarray:
    """The same directions, written between `low` and `low + period`."""
    return angles - period * np.floor((angles - low) / period)

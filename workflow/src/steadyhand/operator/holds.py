"""Rows that say nothing new of the hand: held actions and lost frames.

The hand and its wobble go on meanwhile, so the likelihood steps over such a row as a missing value.
"""

from dataclasses import replace

import numpy as np

from steadyhand.demonstrations import Demonstrations

LONGEST_GAP = 8  # Steps. States are not guessed across more: the episode resumes afresh.
_RESTING = 0.02  # A value that this share of all moves end on is a resting place, as a detent is.
_LEAST_HELD = 0.01  # Of the rows.


def find_holds(actions: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Where an action repeats exactly, in the columns that do so more than rounding explains."""
    held = np.zeros(actions.shape, bool)
    for column, series in enumerate(actions.T):
        change = np.where(steps > 0, np.abs(np.diff(series, prepend=0)), np.inf)
        if np.mean(change == 0) < _LEAST_HELD:
            continue
        values, counts = np.unique(series[change > 0], return_counts=True)
        repeats = (change == 0) & ~np.isin(series, values[counts > _RESTING * counts.sum() + 1])
        resolution = np.diff(values).min(initial=np.inf)
        by_rounding = np.mean((change > 0) & (change < 1.5 * resolution))
        held[:, column] = repeats & (repeats.mean() > 2 * by_rounding + _LEAST_HELD)
    return held


def usual_stride(demos: Demonstrations) -> int:
    """Where only every few rows were observed, the log is one of longer steps."""
    if demos.ticks is None and demos.observed is None:
        return 1
    rows = demos.rows_with_history(0)
    jumps = np.diff(demos.tick_of_row[rows])[np.diff(demos.episode_of_row[rows]) == 0]
    return int(np.median(jumps)) if len(jumps) else 1


def fill_gaps(
    demos: Demonstrations, stride: int | None = None
) -> tuple[Demonstrations, np.ndarray]:
    """A row for every step, and whether each episode of the result resumes after a long gap.

    Lost and unobserved rows get values between their neighbours', which only a delay or lag reads.
    """
    if demos.ticks is None and demos.observed is None:
        return demos, np.zeros(len(demos), bool)
    rows = demos.rows_with_history(0)
    fresh = np.diff(demos.episode_of_row[rows], prepend=-1) > 0
    jump = np.diff(demos.tick_of_row[rows], prepend=0)
    stride = stride or usual_stride(demos)
    jump = np.maximum(np.rint(jump / stride), 1).astype(np.int64)
    begins = fresh | (jump > LONGEST_GAP)
    place = np.cumsum(np.where(begins, 1, jump)) - 1
    grid = np.arange(place[-1] + 1)
    before = np.searchsorted(place, grid, side="right") - 1
    lengths = np.diff(place[begins], append=len(grid))
    filled = replace(demos, ticks=None).regroup(rows[before], lengths)
    lost = np.flatnonzero(place[before] != grid)
    left = before[lost]
    share = ((lost - place[left]) / (place[left + 1] - place[left]))[:, None]
    for values, logged in ((filled.states, demos.states), (filled.actions, demos.actions)):
        values[lost] += share * (logged[rows[left + 1]] - values[lost])
    resumed = demos.step_of_row[rows[begins]] > 0
    seconds = demos.step_seconds and demos.step_seconds * stride
    return replace(filled, observed=place[before] == grid, step_seconds=seconds), resumed

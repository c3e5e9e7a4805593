"""Rows written more than once: the whole row repeats, though its action was moving the plant."""

import numpy as np

from steadyhand.audit.log import Log, Outcome, cover, runs

_CHANCE = 0.02  # Of standing still through the sensors' resolution alone.
_SHORT = 4  # Copies. A longer run may be a pause.


def check(log: Log) -> Outcome:
    n, count = log.n, len(log.values)
    unclocked = np.r_[False, (log.values[1:] == log.values[:-1]).all(1)]
    starts, ends = runs(unclocked & (log.demos.step_of_row > 0) & (log.demos.history >= 0))
    if not starts.size or not log.moving[:n].any():
        return None
    sizes = np.abs(log.steps)
    after = np.minimum(ends, count - 1)
    # In a real pause the state stays until the action has changed.
    leaves = log.follows[after] & (ends < count)
    resumed = sizes[after, :n].any(1) & leaves
    quantum = np.where(sizes > 0, sizes, np.inf).min(0)
    motion = np.where(leaves[:, None], sizes[after], sizes[starts - 1])
    chance = np.minimum(quantum / np.maximum(motion, 1e-300), 1)[:, :n].prod(1)
    # A wall or a detent holds the state at the same place each time.
    _, place, visits = np.unique(
        log.values[starts, :n], axis=0, return_inverse=True, return_counts=True
    )
    acting = log.demos.actions[starts][:, log.moving[n:]].any(1)
    short = ends - starts <= _SHORT
    sure = resumed & acting & (chance < _CHANCE) & (visits[place.ravel()] < 3)
    sure &= short | _was_under_way(log, starts - 1)
    if not sure.any() or sure[short].sum() < 0.2 * (short & acting).sum():
        return None
    # Where the recorder is known to stutter, its other short runs are stutters too.
    copies = sure | (short & (resumed | ~leaves) & (sure[short].sum() >= 3))
    rows = cover(starts[copies], ends[copies], count)

    closed = log.keep(~rows)
    gaps = np.diff(np.flatnonzero(~rows), prepend=-1) - 1
    gaps[closed.demos.starts] = 0
    closed = closed.retime(-gaps)
    seen = "The row before is repeated in {rows} of {episodes}, first at {first}."
    if _time_passed(closed, gaps > 0):
        remedy = "The plant moved on meanwhile, so they count as lost rows."
        return log.fault("repeated_rows", seen, rows, remedy=remedy), log.keep(~rows)
    return log.fault("repeated_rows", seen, rows, remedy="The copies are left out."), closed


def _was_under_way(log: Log, rows: np.ndarray) -> np.ndarray:
    """Whether the plant would have moved on from these rows, at some share of its usual pace."""
    plant = log.fit_plant(np.abs(log.steps).max(1) > 0)
    if plant is None:
        return np.zeros(len(rows), bool)
    return (np.abs(plant.forecast(log.values[rows])) / log.pace)[:, : log.n].max(1) > 0.3


def _time_passed(closed: Log, resumed: np.ndarray) -> bool:
    """Whether the step after the copies surprises the plant more than other steps do."""
    after, others = resumed & closed.follows, ~resumed & closed.follows
    if not (after.any() and others.any() and (plant := closed.fit_plant(others))):
        return False
    sizes = [
        np.abs(plant.surprise(closed.values[rows - 1], closed.values[rows])[:, : closed.n]).mean(1)
        for rows in (closed.sample(after), closed.sample(others))
    ]
    error = sizes[1].std() / np.sqrt(len(sizes[0]))
    return sizes[0].mean() > 1.25 * sizes[1].mean() + 2 * error + 0.1

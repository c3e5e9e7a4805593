"""Stale readings: a state column repeats its last value while the real state moves on.

Things also really stand still: against a stop, under friction, or between two levels of a coarse
sensor. A stale reading differs in that it catches up with what happened meanwhile.
"""

from dataclasses import dataclass

import numpy as np

from steadyhand.audit.log import Log, Outcome, cover, runs
from steadyhand.audit.plant import ROWS_PER_COEFFICIENT, slope, with_constant
from steadyhand.stats.ridge import ridge

_SURE = 4.5  # Standard errors.
_LEAST_HOLDS = 8
_FREEZE = 4  # Repeats.


@dataclass(frozen=True, eq=False)
class _Holds:
    """Runs of repeats in one column. Row `start - 1` is the last fresh one, and `end` the next."""

    log: Log
    column: int
    starts: np.ndarray
    ends: np.ndarray
    totals: np.ndarray  # The sum of the centred rows before each.

    @property
    def spans(self) -> np.ndarray:
        return self.ends - self.starts + 1

    @property
    def jumps(self) -> np.ndarray:
        return self.log.steps[self.ends, self.column]


def check(log: Log) -> Outcome:
    held = (log.steps[:, : log.n] == 0) & log.follows[:, None] & log.moving[: log.n]
    if not held.any():
        return None
    count, centred = len(held), log.values - log.values.mean(0)
    totals = np.vstack([np.zeros_like(centred[0]), np.cumsum(centred, axis=0)])
    ends_inside = np.r_[log.follows, False]
    cells = np.zeros_like(log.values, bool)
    for column in np.flatnonzero(held.any(0)).tolist():
        starts, ends = runs(held[:, column])
        values, sizes = log.values[:, column], np.abs(log.steps[:, column])
        _, place, visits = np.unique(values[starts], return_inverse=True, return_counts=True)
        at_stop = (visits[place] >= 3) & (visits[place] > len(starts) / 10)
        at_stop |= np.isin(values[starts], [values.min(), values.max()])
        closed = ends_inside[ends] & ~at_stop
        holds = _Holds(log, column, starts[closed], ends[closed], totals)
        if closed.any() and np.median(sizes[holds.ends]) < 4 * sizes[sizes > 0].min():
            continue
        # Steps from one fresh reading to the next.
        single = (sizes > 0) & ~np.r_[False, held[:-1, column]]
        if closed.sum() >= _LEAST_HOLDS and (
            _is_sampled(holds, single, held) or _catches_up(holds, single)
        ):
            cells[:, column] = held[:, column]
        else:
            frozen = ~at_stop & _is_frozen(log, column, starts, ends, single)
            cells[:, column] = cover(starts[frozen], ends[frozen], count)
    if not cells.any():
        return None
    seen = (
        "Stale readings of {columns}: the value repeats while the plant moves on, in {rows} of "
        "{episodes}, first at {first}."
    )
    columns, rows = np.flatnonzero(cells.any(0)), cells.any(1)
    jumps = np.abs(log.steps[:, columns]).sum(0) / (log.steps[:, columns] != 0).sum(0)
    slight = (jumps < 0.15 * log.values[:, columns].std(0)).all()
    if slight and rows.mean() > 0.5 and len(columns) <= log.n / 2 and log.n > 8:
        seen += " They are kept: the error is slight, and the other columns need those rows."
        return log.fault("stale", seen, rows, columns), log
    remedy = "Only the fresh rows are learnt from."
    return log.fault("stale", seen, rows, columns, remedy=remedy), log.hide(cells)


def _is_sampled(holds: _Holds, single: np.ndarray, held: np.ndarray) -> bool:
    """A slow sensor: it refreshes at a steady rate from first to last, while the hand moves on.

    A goal may also be redrawn at a steady rate, but nothing foretells it, and it does not age.
    """
    log, spans = holds.log, holds.spans
    steady = single.sum() <= len(spans) / 10 and spans.std() <= spans.mean() / 2
    unended = held[:, holds.column].sum() - (spans - 1).sum()
    if not steady or unended > 1.5 * spans.mean() * len(log.demos) + spans.sum() / 10:
        return False
    if np.mean(log.steps[holds.ends - 1, log.n :].any(1)) < 0.1:
        return False
    chosen = log.choose(holds.ends)
    starts, ends = holds.starts[chosen], holds.ends[chosen]
    if not log.steps[ends - 1, : log.n].any():  # The whole state cannot be a goal.
        return True
    return _is_foretold(holds, starts, ends) or _ages(holds, starts, ends)


def _is_foretold(holds: _Holds, starts: np.ndarray, ends: np.ndarray) -> bool:
    log, jumps = holds.log, holds.log.steps[ends, holds.column]
    known = log.values[starts - 1, : log.n]
    both = np.hstack([known, log.values[ends - 1], holds.totals[ends] - holds.totals[starts - 1]])
    spare, freedom = len(jumps) - both.shape[1] - 1, both.shape[1] - log.n
    if spare < _LEAST_HOLDS:
        return False
    chi_squared = spare * np.log(_left_over(known, jumps) / _left_over(both, jumps))
    return chi_squared > freedom + _SURE * np.sqrt(2 * freedom) + _SURE


def _ages(holds: _Holds, starts: np.ndarray, ends: np.ndarray) -> bool:
    """Whether the action follows the reading less at the end of a hold than when it was fresh."""
    log, column = holds.log, holds.column
    parts = []
    for rows in (starts - 1, ends - 1):
        table = log.values[rows] - log.values[rows].mean(0)
        others = np.delete(table[:, : log.n], column, axis=1)
        table = table - others @ ridge(others, table)
        parts.append([slope(action, table[:, column]) for action in table[:, log.n :].T])
    (fresh, fresh_error), (old, old_error) = np.transpose(parts, (0, 2, 1))
    loss = np.abs(fresh) - np.abs(old)
    return bool(
        (loss > np.maximum(np.abs(fresh) / 3, _SURE * np.hypot(fresh_error, old_error))).any()
    )


def _left_over(design: np.ndarray, target: np.ndarray) -> float:
    design = with_constant(design - design.mean(0))
    return np.mean((target - design @ ridge(design, target)) ** 2) + 1e-9 * np.mean(target**2)


def _catches_up(holds: _Holds, single: np.ndarray) -> bool:
    """Whether the jump after a hold holds the steps that the plant would have made during it."""
    log, rows = holds.log, holds.log.sample(single)
    if len(rows) < ROWS_PER_COEFFICIENT * (len(log.source) + 1):
        return False

    def summed(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return np.column_stack([holds.totals[ends] - holds.totals[starts], ends - starts])

    steps = log.steps[rows, holds.column]
    effect = ridge(summed(rows - 1, rows), steps)
    excess = holds.jumps - summed(holds.ends - 1, holds.ends) @ effect
    missed = summed(holds.starts - 1, holds.ends - 1) @ effect
    share, error = slope(excess / holds.spans, missed / holds.spans)
    grows = np.mean(np.abs(holds.jumps)) > np.mean(np.abs(steps))
    return grows and share > max(0.5, _SURE * error)


def _is_frozen(
    log: Log, column: int, starts: np.ndarray, ends: np.ndarray, single: np.ndarray
) -> np.ndarray:
    """Long holds, under a busy hand, in a column that is otherwise never still."""
    long = ends - starts >= _FREEZE
    if long.mean() < 0.7 or single.sum() < (ends - starts).sum() or not log.plant:
        return np.zeros_like(long)
    speed = np.abs(log.steps) / log.pace

    def within(values: np.ndarray) -> np.ndarray:
        total = np.r_[0, np.cumsum(values)]
        return (total[ends - 1] - total[starts]) / np.maximum(ends - 1 - starts, 1)

    # The first and last steps are left out, as a pause begins and ends with one.
    hand = np.r_[speed[1:, log.n :].max(1), 0]
    hand[np.maximum(ends - 2, 0)] = 0
    busy = within(hand) > 0.2
    inside = np.r_[log.follows, False][ends]
    whole = within(speed[:, : log.n].max(1)) == 0
    noisy = log.plant.noise[column] > 0.2 * log.pace[column]
    # What comes to rest slows down first, and starts again slowly.
    closed = long & inside & log.follows[starts - 1]
    sudden = closed.any() and (
        (
            np.median(speed[ends[closed], column]) > 1
            or (noisy and (ends - starts).sum() < single.sum() / 20)
        )
        and np.median(speed[starts[closed] - 1, column]) > 0.1
    )
    return long & busy & ((whole & noisy) | (closed & sudden & (whole | noisy)))

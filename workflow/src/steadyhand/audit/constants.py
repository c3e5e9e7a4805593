"""Columns that are constant up to rounding. Scaled to unit variance, they would pass for signal."""

import numpy as np

from steadyhand.audit.log import Log, Outcome

_DOUBLE_ROUNDING = 1e-13
_COARSEST_ROUNDING = 1e-3  # A difference of two float32 clock readings is about this far off.
_MOST_LEVELS = 64


def check(log: Log) -> Outcome:
    demos = log.demos
    low, high = log.values.min(0), log.values.max(0)
    size, width = np.maximum(high, -low), high - low
    # What should be zero takes its rounding from the numbers that it was computed from.
    zero = size < _DOUBLE_ROUNDING * min(size.max(), 1)
    fine = zero | (width < _DOUBLE_ROUNDING * size)
    narrow = np.flatnonzero((width > 0) & (zero | (width < _COARSEST_ROUNDING * size))).tolist()
    columns = [column for column in narrow if fine[column] or _flickers(log, column)]
    if not columns:
        return None
    table, n = np.hstack([demos.states, demos.actions]), demos.states.shape[1]
    table[:, log.source[columns]] = np.median(table[:, log.source[columns]], axis=0)
    seen = "Only rounding error moves {columns}."
    fault = log.fault("constant", seen, slice(None), columns, remedy="Made exactly constant.")
    return fault, log.edit(states=table[:, :n], actions=table[:, n:])


def _flickers(log: Log, column: int) -> bool:
    """Few levels and no memory. A real signal far from zero, such as a map position, has memory."""
    values, steps = log.values[log.follows, column], log.steps[log.follows, column]
    levels = len(np.unique(values))
    return (
        0 < levels <= min(_MOST_LEVELS, len(values) / 4) and np.mean(steps**2) > 1.5 * values.var()
    )

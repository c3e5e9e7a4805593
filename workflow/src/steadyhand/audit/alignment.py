"""Actions stored beside the wrong state.

The action that moved the plant is the latest one that leaves the earlier ones nothing to explain.
Later actions also tell of a move, because the operator reacts to it, but they cannot stand in for
its cause. An operator's own delay or lag changes none of this.
"""

import numpy as np

from steadyhand.audit.log import Log, Outcome
from steadyhand.audit.plant import ROWS_PER_COEFFICIENT
from steadyhand.stats.ridge import solve_ridge

_EARLIEST, _LATEST = -6, 3  # Rows from the state to the action.
_EXACT = 1e-4  # Of a column's variance: what is left below this is rounding.
_LEAST_GAIN = 0.04  # Gains and losses are logs of ratios of variances.
_SAME_ACTION = 3.5


class _Regressions:
    """Regressions among named blocks of columns, all from one product."""

    def __init__(self, blocks: dict[object, np.ndarray]) -> None:
        table = np.hstack(list(blocks.values()))
        table -= table.mean(0)
        self.rows, self.gram = len(table), table.T @ table
        edges = np.cumsum([block.shape[1] for block in blocks.values()])
        self.columns = dict(zip(blocks, np.split(np.arange(edges[-1]), edges[:-1]), strict=True))

    def loss(self, target: object, *causes: object) -> float:
        """The sum over the target's columns of the log of the variance that is left."""
        x, y = np.concatenate([self.columns[each] for each in causes]), self.columns[target]
        moment, total = self.gram[np.ix_(x, y)], self.gram[y, y] + 1e-300
        left = total - (moment * solve_ridge(self.gram[np.ix_(x, x)], moment, 0.0)).sum(0)
        return np.log(np.maximum(left / total, 0) * self.rows / (self.rows - len(x)) + _EXACT).sum()


def check(log: Log) -> Outcome:
    moving = np.flatnonzero(log.moving)
    states, actions = moving[moving < log.n], moving[moving >= log.n]
    for earliest, latest in ((_EARLIEST, _LATEST), (-2, 1)):
        rows = log.sample(log.demos.history >= latest - earliest) - latest
        size = 4 * len(states) + (latest - earliest + 1) * len(actions)
        if len(rows) >= ROWS_PER_COEFFICIENT * size:
            break
    else:
        return None
    if not (states.size and actions.size):
        return None
    state = log.values[rows][:, states]
    scaled = np.tanh((state - state.mean(0)) / (2 * state.std(0) + 1e-300))
    fits = _Regressions(
        {
            "state": state,
            "bends": np.hstack([scaled**2, scaled**3]),
            "before": log.values[rows - 1][:, states],
            "next": log.values[rows + 1][:, states],
            "move": log.steps[rows + 1][:, states],
            **{lag: log.values[rows + lag][:, actions] for lag in range(earliest, latest + 1)},
        }
    )

    def loss(*lags: object) -> float:
        return fits.loss("move", "state", "bends", *lags)

    def chance(lags: int) -> float:
        """What so many useless actions would gain, at the very most."""
        return 5 * np.sqrt(2 * lags * len(states) * len(actions)) / len(rows)

    up_to = {lag: loss(*range(earliest, lag + 1)) for lag in range(earliest, latest + 1)}
    causes = {}
    for lag in range(earliest + 1, latest + 1):
        if (gain := up_to[lag - 1] - up_to[lag]) > _LEAST_GAIN + chance(1):
            left = max(loss(lag) - up_to[lag], 0)
            if left < 0.03 * gain + min(chance(lag - earliest), 0.1 * gain):
                causes[lag] = gain, left
    if (lag := max(causes, default=0)) == 0:
        return None
    gain, left = causes[lag]
    if lag > 0:
        # An unlogged speed gives every later action a little credit, each about as much.
        if gain < min(0.3, 3 * (up_to[lag - 2] - up_to[lag - 1])):
            return None
        # If the later action gives this one away, which of them acted cannot be told.
        overlap = fits.loss(0, "state") - fits.loss(0, "state", lag)
        if overlap > _SAME_ACTION * len(actions):
            return None
        # An operator who only watches a state also foretells its move, but needs no older one.
        needs_older = fits.loss(lag, "next") - fits.loss(lag, "next", "state")
        return _shifted(log, lag) if needs_older > np.clip(0.3 * gain, 0.1, 0.7) else None
    if loss(lag) > loss(0) - gain / 2:
        return None
    # A slow actuator looks like an old state, unless the operator reacts to what is not yet logged.
    foresight = up_to[lag] - up_to[0]
    # A true surprise is not foretold by the past, as a misfit of the plant is.
    misfit = max(loss(lag) - loss(lag, lag - 1, "before"), left)
    if foresight > _LEAST_GAIN / 10 + chance(-lag) + 3 * misfit:
        return _shifted(log, lag)
    seen = (
        f"The state answers each action {_rows(lag)} late. A slow actuator needs no repair; if "
        "instead the logged state is that old, shift it."
    )
    return log.fault("late_state", seen, slice(None)), log


def _rows(lag: int) -> str:
    return f"{abs(lag)} row{'s' * (abs(lag) > 1)}"


def _shifted(log: Log, lag: int) -> Outcome:
    demos = log.demos
    paired = np.roll(demos.history, -max(lag, 0)) >= abs(lag)
    seen = f"The actions are shifted by {_rows(lag)}: each is stored beside " + (
        "a state that it led to." if lag > 0 else "a state older than the operator saw."
    )
    remedy = "Each is moved back beside the state that it answered."
    fault = log.fault("shift", seen, slice(None), remedy=remedy)
    return fault, log.edit(actions=np.roll(demos.actions, -lag, axis=0)).keep(paired)

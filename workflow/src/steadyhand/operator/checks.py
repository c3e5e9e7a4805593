"""Checks of the fitted operator: is what it calls noise really noise, and does it matter?

A residual holds the operator's noise, the fit's own error and whatever the state omits. All three
can be correlated over time, and a likelihood alone calls all three wobble.
"""

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from steadyhand.operator.channel import Channel
from steadyhand.operator.record import Record
from steadyhand.operator.regression import Fit, Regression
from steadyhand.operator.surprises import lagged
from steadyhand.stats.arma import Arma
from steadyhand.stats.ridge import ridge

_TINY = 1e-24  # Keeps ratios finite where a fit is exact.
_MATCHED_ROWS = 1500
_CLOSEST_SHARE = 0.3
_LOOK_AHEAD = (1, 4)  # Actuators may answer late.


def freshness(record: Record, residuals: np.ndarray) -> np.ndarray:
    """How each column differs at like states of other runs: 1 if as by chance, 0 if not at all.

    The fit's error depends on the state, so it recurs in other runs. Noise does not.
    """
    rows = np.unique(np.linspace(0, len(record) - 1, _MATCHED_ROWS).astype(int))
    states, runs, residuals = (
        record.states[rows],
        record.each_row(record.starts)[rows],
        residuals[rows],
    )
    distances = np.where(runs[:, None] == runs, np.inf, cdist(states, states, "sqeuclidean"))
    closest = np.argsort(distances.min(1))[: max(int(_CLOSEST_SHARE * len(rows)), 1)]
    near = residuals[closest] - residuals[distances[closest].argmin(1)]
    far = residuals - np.roll(residuals, len(rows) // 2, 0)
    # Above the median, because most noisy actions still tie if they are rounded or clipped.
    return np.quantile(near**2, 0.8, 0) / (np.quantile(far**2, 0.8, 0) + _TINY)


def autocorrelation(record: Record, values: np.ndarray, lags: int) -> np.ndarray:
    """Each column's, about zero and within unbroken runs, at lags 0 to `lags`."""
    result = np.ones((lags + 1, values.shape[1]))
    for lag in range(1, lags + 1):
        rows = np.flatnonzero(record.history >= lag)
        now, before = values[rows], values[rows - lag]
        result[lag] = np.sum(now * before, 0) / np.sqrt(
            np.sum(now**2, 0) * np.sum(before**2, 0) + _TINY
        )
    return result


def draws(fit: Fit) -> np.ndarray:
    """What each exact row holds beyond the past, surprises included, at the usual size."""
    found, channel, record = fit.likelihood, fit.channel, fit.problem.track.record
    fresh = found.filtered.z[0] * np.sqrt(found.weights[0]) * channel.std
    if channel.cause:
        fresh += lagged(record.surprises, record.history, range(channel.cause_lags)) @ channel.cause
    exact = fit.problem.track.exact > 0
    return fresh[exact] if exact.any() else fresh


def steadiness(values: np.ndarray) -> float:
    """The median square over the mean square: 1 if normal, near 0 if they come in rare bursts."""
    return float(np.median(values**2) / stats.chi2.median(1) / (np.mean(values**2) + _TINY))


def push_p(fit: Fit) -> float:
    """Null: a fresh draw is unrelated to where the state goes next."""
    record = fit.problem.track.record
    ends = record.each_row(record.starts + record.lengths - 1)
    ahead = np.hstack(
        [record.states[np.minimum(np.arange(len(record)) + k, ends)] for k in _LOOK_AHEAD]
    )
    known = np.c_[record.linear_features, lagged(record.states, record.history, range(1, 2))]
    moves = _left(known, ahead.astype(float))
    scores = (
        (fit.likelihood.filtered.pull[0] * record.counted)[:, None] * moves * (moves.std(0) > 1e-5)
    )
    return _p_value(scores, len(scores))


def instrument_p(record: Record, residuals: np.ndarray, lag: int) -> float:
    """Null: the residual is unrelated to the state `lag` steps back. Runs are the clusters."""
    earlier = lagged(record.states - record.states.mean(0), record.history, range(lag, lag + 1))
    return _p_value(record.each_run((earlier * residuals[:, None]).T).T, len(record.lengths))


def gain_from_speed(fit: Fit) -> float:
    """What white noise and a sight of the state's last move gain over this fit, for each row."""
    problem, record = fit.problem, fit.problem.track.record
    moves = np.diff(record.states, axis=0, prepend=0) * (record.history[:, None] > 0)
    moves = moves / (moves.std(0) + 1e-12)
    features = np.c_[moves, problem.features, np.tanh(moves), np.tanh(moves / 3)]
    white = Channel(
        fit.channel.std, Arma(), effort=fit.channel.effort, unevenness=fit.channel.unevenness
    )
    rival = Regression(problem.track, features, problem.free + moves.shape[1]).start(white)
    later = record.counted * (record.history > 1)  # The first rows have no last move.
    gains = fit.likelihood.filtered.misfit + fit.likelihood.log_std
    gains = gains - rival.likelihood.filtered.misfit - rival.likelihood.log_std
    return float(gains[0] @ later / max(later.sum(), 1))


def echo(record: Record, actions: np.ndarray, residuals: np.ndarray) -> float:
    """What the state leaves of the previous action, over the residual's variance."""
    rows = np.flatnonzero(record.history > 0)
    left = _left(record.linear_features[rows], actions[rows - 1, None])
    return float(left.var() / (residuals.var() + _TINY)) if rows.size else 1.0


def _left(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - design @ ridge(design, values, 1e-9)


def _p_value(scores: np.ndarray, count: int) -> float:
    """That some column's mean is not zero, from independent rows, by Bonferroni."""
    t = np.abs(scores.mean(0)) / np.sqrt(scores.var(0) / max(count - 1, 1) + _TINY)
    return float(min(2 * scores.shape[1] * stats.t.sf(t.max(), max(count - 1, 1)), 1.0))

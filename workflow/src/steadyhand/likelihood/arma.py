"""Exact whitening of ARMA noise that begins afresh in each episode.

Removing the autoregressive part leaves a series with a banded covariance (Ansley, 1979). Its
Cholesky factor gives the innovations exactly, also where MA roots lie on the unit circle.
Episodes are told apart by `steps`, each row's position in its episode.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from steadyhand.compiling import compiled

# Rows of the Cholesky factor that are computed. It has settled by then, so the last one repeats.
_SETTLED = 512


@dataclass(frozen=True)
class Arma:
    """`r[t] = Σ ar[i]·r[t-1-i] + u[t] + Σ ma[j]·u[t-1-j]` for draws `u` of variance one."""

    ar: tuple[float, ...] = ()
    ma: tuple[float, ...] = ()
    # The share of the stationary variance that an episode inherits: 0 at rest, 1 in full swing.
    inherited: float = 1.0

    @property
    def order(self) -> tuple[int, int]:
        return len(self.ar), len(self.ma)

    @property
    def name(self) -> str:
        p, q = self.order
        return f"ARMA({p}, {q})" if p and q else f"AR({p})" if p else f"MA({q})" if q else "white"

    def whiten(self, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The innovations of each column of `values` (rows, columns), or of one series (rows,)."""
        width = values.shape[1:] or (1,)
        columns = np.ascontiguousarray(values.reshape(len(steps), *width).T, dtype=np.float64)
        return _whiten(columns, steps, self._ar, self._factor(steps)).T.reshape(values.shape)

    def whiten_transposed(self, innovations: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The transpose of `whiten` for one series, which carries gradients back through it."""
        pending = innovations.astype(np.float64).reshape(len(steps))
        return _whiten_transposed(pending, steps, self._ar, self._factor(steps))

    def log_scale(self, steps: np.ndarray) -> float:
        """Half the log determinant of the covariance of these rows."""
        return _log_scale(steps, self._factor(steps))

    def autocovariance(self, lags: int) -> np.ndarray:
        """The stationary autocovariance at lags 0 to `lags`."""
        transition, loading = _state_space(self._ar, np.array(self.ma, np.float64))
        column = _stationary_covariance(transition, loading)[:, 0]
        values = np.empty(lags + 1)
        for lag in range(lags + 1):
            values[lag], column = column[0], transition @ column
        return values

    @cached_property
    def _ar(self) -> np.ndarray:
        return np.array(self.ar, np.float64)

    def _factor(self, steps: np.ndarray) -> np.ndarray:
        return _cached_factor(self, min(int(steps.max(initial=0)) + 1, _SETTLED))


@lru_cache(maxsize=256)
def _cached_factor(arma: Arma, length: int) -> np.ndarray:
    return _banded_factor(arma._ar, np.array(arma.ma, np.float64), float(arma.inherited), length)


@compiled
def _state_space(ar: np.ndarray, ma: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Harvey's form: the state moves by `transition`, and each draw enters through `loading`."""
    size = max(len(ar), len(ma)) + 1
    transition, loading = np.zeros((size, size)), np.zeros(size)
    loading[0] = 1.0
    for lag in range(size - 1):
        transition[lag, lag + 1] = 1.0
        transition[lag, 0] = ar[lag] if lag < len(ar) else 0.0
        loading[lag + 1] = ma[lag] if lag < len(ma) else 0.0
    return transition, loading


@compiled
def _stationary_covariance(transition: np.ndarray, loading: np.ndarray) -> np.ndarray:
    """Solve the Lyapunov equation by doubling."""
    covariance, power = np.outer(loading, loading), transition
    for _ in range(24):
        covariance = covariance + power @ covariance @ power.T
        power = power @ power
        if np.abs(power).max() < 1e-9:
            break
    return covariance


@compiled
def _banded_factor(ar: np.ndarray, ma: np.ndarray, inherited: float, length: int) -> np.ndarray:
    """Row `t` holds the Cholesky factor's entries `(t, t - lag)`, with the diagonal inverted."""
    transition, loading = _state_space(ar, ma)
    stationary = _stationary_covariance(transition, loading)
    size = len(loading)
    factor = np.zeros((length, size))
    moving = np.zeros(size)  # The autocovariance of the draws made since the episode began.
    for t in range(length):
        reach = min(t, size - 1)
        for lag in range(reach, -1, -1):
            entry = 0.0
            if t < size:
                own = loading[t] * loading[t - lag]
                moving[lag] += own
                entry = inherited * (stationary[t, t - lag] - own)
            entry += moving[lag]
            for earlier in range(lag + 1, reach + 1):
                entry -= factor[t, earlier] * factor[t - lag, earlier - lag]
            factor[t, lag] = entry * factor[t - lag, 0] if lag else max(entry, 1e-12) ** -0.5
    return factor


@compiled(fastmath=True)
def _whiten(
    columns: np.ndarray, steps: np.ndarray, ar: np.ndarray, factor: np.ndarray
) -> np.ndarray:
    innovations = np.empty_like(columns)
    for column in range(len(columns)):
        series, out = columns[column], innovations[column]
        for row in range(len(steps)):
            step, value = steps[row], series[row]
            settled = min(step, len(factor) - 1)
            for lag in range(min(step, len(ar))):
                value -= ar[lag] * series[row - 1 - lag]
            for lag in range(min(step, factor.shape[1] - 1), 0, -1):
                value -= factor[settled, lag] * out[row - lag]
            out[row] = value * factor[settled, 0]
    return innovations


@compiled(fastmath=True)
def _whiten_transposed(
    pending: np.ndarray, steps: np.ndarray, ar: np.ndarray, factor: np.ndarray
) -> np.ndarray:
    out = np.zeros_like(pending)
    for row in range(len(steps) - 1, -1, -1):
        step = steps[row]
        settled = min(step, len(factor) - 1)
        value = pending[row] * factor[settled, 0]
        for lag in range(1, min(step, factor.shape[1] - 1) + 1):
            pending[row - lag] -= factor[settled, lag] * value
        out[row] += value
        for lag in range(min(step, len(ar))):
            out[row - 1 - lag] -= ar[lag] * value
    return out


@compiled
def _log_scale(steps: np.ndarray, factor: np.ndarray) -> float:
    logs = np.log(factor[:, 0])
    total = 0.0
    for step in steps:
        total -= logs[min(step, len(factor) - 1)]
    return total

"""Noise on several actions: independent ARMA series along a few axes of the action space."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.order import search_orders
from steadyhand.likelihood.regression import ArmaFit, ArmaRegression

_AXIS_LAGS = (1, 2, 4)  # The lags at which two axes' memories are told apart.
_LEAST_VARIANCE = 1e-12  # Of actions scaled to variance one.
_QUIET_BELOW = 50  # Times the floor: an axis with less of the variance holds no noise of its own.
_SMOOTH_LAGS, _SMOOTH_BELOW = 3, 0.01
_SLOWEST_ERROR = 0.9  # A slower filter would stop the loss from seeing a constant error.
_SLOW_POLE = 0.95
# A filter's few terms need few rows. Wide data gets fewer, so that rows × features × axes stays
# near _FILTER_WORK.
_FILTER_ROWS = (4_000, 20_000)
_FILTER_WORK = 2_000_000


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """Column `j` of `residuals @ axes` follows `filters[j]`, with draws of variance one."""

    axes: np.ndarray  # (m, m)
    filters: tuple[Arma, ...]

    def whiten(self, residuals: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Innovations (rows, m): independent and standard normal if the model is right."""
        series = self.axes.T @ residuals.T
        for axis, arma in enumerate(self.filters):
            if arma.order != (0, 0):
                series[axis] = arma.whiten(series[axis], steps)
        return series.T

    def whiten_transposed(self, innovations: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The gradient of half the squared innovations with respect to the residuals."""
        series = innovations.T.copy()
        for axis, arma in enumerate(self.filters):
            if arma.order != (0, 0):
                series[axis] = arma.whiten_transposed(series[axis], steps)
        return series.T @ self.axes.T

    def loss(self, residuals: np.ndarray, steps: np.ndarray) -> float:
        """The negative log likelihood, less a constant."""
        scale = sum(arma.log_scale(steps) for arma in self.filters)
        scale -= len(steps) * np.linalg.slogdet(self.axes)[1]
        return float(0.5 * np.sum(self.whiten(residuals, steps) ** 2) + scale)

    def autocovariance(self, lags: int) -> np.ndarray:
        """Each action's stationary autocovariance, of shape (lags + 1, m)."""
        along_axes = np.array([arma.autocovariance(lags) for arma in self.filters])
        return along_axes.T @ np.linalg.inv(self.axes) ** 2

    def describe(self, action_scale: np.ndarray | float = 1.0) -> dict[str, Any]:
        """Plain values: the filter of the loudest axis, and each action's noise in its units."""
        loadings = np.linalg.inv(self.axes)
        variances = [arma.autocovariance(0)[0] for arma in self.filters] * np.sum(loadings**2, 1)
        loudest = self.filters[int(np.argmax(variances))]
        covariance = self.autocovariance(20)
        return {
            "model": loudest.name,
            "ar": list(loudest.ar),
            "ma": list(loudest.ma),
            "std": (np.sqrt(covariance[0]) * action_scale).tolist(),
            "autocorrelation": (covariance.sum(1) / covariance[0].sum()).tolist(),
        }


def fit_white_noise(residuals: np.ndarray, floor: float) -> NoiseModel:
    """No axis gets a variance below `floor` times the largest."""
    return NoiseModel(_principal_axes(residuals, floor)[0], (Arma(),) * residuals.shape[1])


def fit_white_noise_with_misfit(
    residuals: np.ndarray, steps: np.ndarray, floor: float
) -> NoiseModel:
    """White noise, except that an axis too quiet to hold any is treated as in `fit_noise`."""
    axes, shares = _principal_axes(residuals, floor)
    filters = [Arma()] * len(shares)
    for axis in np.flatnonzero((shares > 0) & (shares <= _QUIET_BELOW * floor)):
        best = _fit_own_error(residuals @ axes[:, axis], steps)
        filters[axis] = best.arma
        axes[:, axis] /= max(best.draw_std, 1e-6)
    return NoiseModel(_floored(axes, floor), tuple(filters))


def fit_slow_noise(residuals: np.ndarray, steps: np.ndarray, floor: float) -> NoiseModel:
    """Noise that barely forgets, on every axis: a start for a search, not an estimate."""
    slow = Arma(ar=(_SLOW_POLE,), inherited=0.5)
    axes = _principal_axes(slow.whiten(residuals, steps), floor)[0]
    return NoiseModel(axes, (slow,) * residuals.shape[1])


def fit_noise(
    residuals: np.ndarray,
    steps: np.ndarray,
    features: np.ndarray,
    floor: float,
    penalty: float | np.ndarray = 1e-8,
    previous: NoiseModel | None = None,
    mixed: bool = True,
) -> NoiseModel:
    """The best noise model if the policy may still change by any linear function of `features`.

    Orders are searched from scratch, or kept from `previous`. No axis's draws get a variance
    below `floor` times the largest.
    """
    width = (features.shape[1] + 1) * residuals.shape[1]
    rows = slice(int(np.clip(_FILTER_WORK // width, *_FILTER_ROWS)))
    axes, shares = _principal_axes(residuals, floor)
    residuals, features, steps = residuals[rows], features[rows], steps[rows]
    loud = shares > _QUIET_BELOW * floor
    axes[:, loud] = axes[:, loud] @ _separate_memories(residuals @ axes[:, loud], steps)
    filters = [Arma()] * len(shares)
    for axis in np.flatnonzero(shares > 0):
        series = residuals @ axes[:, axis]
        problem = ArmaRegression(series, features, steps, penalty)
        if not loud[axis] or _is_smooth(series, steps):
            best = _fit_own_error(series, steps)
        elif previous is None:
            best = search_orders(problem, mixed)
        else:
            before = residuals @ previous.axes
            likeness = np.abs(series @ before) / (np.linalg.norm(before, axis=0) + 1e-300)
            best = problem.fit(previous.filters[likeness.argmax()])
        filters[axis] = best.arma
        axes[:, axis] /= max(best.draw_std, 1e-6)
    return NoiseModel(_floored(axes, floor), tuple(filters))


def _floored(axes: np.ndarray, floor: float) -> np.ndarray:
    precision = np.linalg.norm(axes, axis=0)
    return axes * np.minimum(1, precision.min() / np.sqrt(floor) / precision)


def _is_smooth(series: np.ndarray, steps: np.ndarray) -> bool:
    """Whether the past leaves so little to chance that no filter could tell policies apart."""
    rows = np.flatnonzero(steps >= _SMOOTH_LAGS)
    past = series[rows[:, None] - np.arange(1, _SMOOTH_LAGS + 1)]
    draws = series[rows] - past @ np.linalg.lstsq(past, series[rows])[0]
    return bool(draws @ draws < _SMOOTH_BELOW * series @ series)


def _fit_own_error(series: np.ndarray, steps: np.ndarray) -> ArmaFit:
    """A short filter for an axis that holds the policy's own error, which is smooth in time."""
    rows = np.flatnonzero(steps >= 1)
    now, before = series[rows], series[rows - 1]
    pole = np.clip(now @ before / (before @ before + 1e-300), 0, _SLOWEST_ERROR)
    return ArmaRegression(series, np.empty((len(steps), 0)), steps).solve(Arma(ar=(float(pole),)))


def _principal_axes(residuals: np.ndarray, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Axes that give uncorrelated residuals of variance one, and their share of the largest."""
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    variances, axes = np.where(variances > _LEAST_VARIANCE, variances, 0)[::-1], axes[:, ::-1]
    largest = max(variances[0], _LEAST_VARIANCE)
    return axes / np.sqrt(np.maximum(variances, floor * largest)), variances / largest


def _separate_memories(series: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The rotation of uncorrelated series that gives each memory an axis of its own."""
    lagged = np.zeros((series.shape[1],) * 2)
    for lag in _AXIS_LAGS:
        rows = np.flatnonzero(steps >= lag)
        lagged += series[rows].T @ series[rows - lag]
    return np.linalg.eigh(lagged + lagged.T)[1][:, ::-1]

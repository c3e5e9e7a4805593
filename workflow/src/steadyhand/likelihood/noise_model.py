"""Noise on several actions: independent ARMA series along a few axes of the action space."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.order import search_orders
from steadyhand.likelihood.regression import ArmaRegression

_AXIS_LAGS = (1, 2, 4)  # The lags at which two axes' memories are told apart.
_LEAST_VARIANCE = 1e-12  # Of actions scaled to variance one.
FILTER_ROWS = 20_000  # A filter's few terms gain nothing from more.


@dataclass(frozen=True, eq=False)
class NoiseModel:
    """Column `j` of `residuals @ axes` follows `filters[j]`, with draws of variance one."""

    axes: np.ndarray  # (m, m)
    filters: tuple[Arma, ...]

    @property
    def is_white(self) -> bool:
        return all(arma.order == (0, 0) for arma in self.filters)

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


def noise_axes(residuals: np.ndarray, steps: np.ndarray, floor: float) -> tuple[np.ndarray, int]:
    """Axes along which the residuals are uncorrelated with variance one, and how many are loud.

    The loud axes come first, turned so that noises of different memory fall on different axes.
    Shared noise leaves the others quiet: their variance is raised to `floor` times the largest.
    """
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    variances, axes = variances[::-1], axes[:, ::-1]
    least = max(floor * variances[0], _LEAST_VARIANCE)
    axes = axes / np.sqrt(np.maximum(variances, least))
    loud = int(np.sum(variances > least))
    series = residuals @ axes[:, :loud]
    lagged = np.zeros((loud, loud))
    for lag in _AXIS_LAGS:
        rows = np.flatnonzero(steps >= lag)
        lagged += series[rows].T @ series[rows - lag]
    axes[:, :loud] = axes[:, :loud] @ np.linalg.eigh(lagged + lagged.T)[1][:, ::-1]
    return axes, loud


def fit_white_noise(residuals: np.ndarray, steps: np.ndarray, floor: float) -> NoiseModel:
    return NoiseModel(noise_axes(residuals, steps, floor)[0], (Arma(),) * residuals.shape[1])


def fit_noise(
    residuals: np.ndarray,
    steps: np.ndarray,
    features: np.ndarray,
    floor: float,
    penalty: float | np.ndarray = 1e-8,
    previous: NoiseModel | None = None,
) -> NoiseModel:
    """The best noise model if the policy may still change by any linear function of `features`.

    Orders are searched from scratch, or near those of `previous`. Quiet axes stay white.
    """
    axes, loud = noise_axes(residuals, steps, floor)
    filters = [Arma()] * len(axes)
    rows = slice(FILTER_ROWS)
    for axis in range(loud):
        problem = ArmaRegression(
            residuals[rows] @ axes[:, axis], features[rows], steps[rows], penalty
        )
        best = search_orders(problem, [previous.filters[axis]] if previous else [])[0]
        filters[axis] = best.arma
        axes[:, axis] /= max(best.draw_std, 1e-6)
    return NoiseModel(axes, tuple(filters))

"""Theorem 3: how much more than the expert a policy with a given projected error can cost.

The theorem bounds the gap by `c κ PRMSE` a step, for rewards within ±1. A quadratic cost has no
such limit, so the theorem's own `c` does not apply and only the growth can be checked.
"""

from collections.abc import Callable

import numpy as np

from steadyhand.tasks.lqg import true_gain
from steadyhand.theory.stationary import Moments

DIRECTIONS = 48

Cost = Callable[[np.ndarray], float]


def unit_errors(covariance: np.ndarray) -> np.ndarray:
    """Gain errors, (DIRECTIONS, 1, 2), around the ellipse `error @ covariance @ error.T = 1`."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return (circle @ np.linalg.inv(np.linalg.cholesky(covariance)))[:, None]


def worst_gap(cost: Cost, moments: Moments, prmse: float) -> float:
    """The largest extra cost, as a share of the expert's, among policies with this PRMSE."""
    gain = true_gain()
    errors = prmse * unit_errors(moments.forecast_covariance)
    return max(cost(gain + error) for error in errors) / cost(gain) - 1


def sensitivity(cost: Cost, moments: Moments) -> float:
    """The `c` for which the gap is at most `c · RMSE` to first order."""
    gain, step = true_gain(), 1e-5
    nudges = step * np.eye(gain.size)
    slope = np.array([cost(gain + each) - cost(gain - each) for each in nudges]) / (2 * step)
    return float(np.sqrt(slope @ np.linalg.solve(moments.covariance, slope)) / cost(gain))

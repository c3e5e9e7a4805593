"""Theorem 3: how much more than the expert a policy with a given projected error can cost.

The theorem bounds the gap by `c κ PRMSE` a step, for rewards within ±1. A quadratic cost has no
such limit, so the theorem's own `c` does not apply and only the growth can be checked.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import eigh, solve_discrete_lyapunov

from steadyhand.study.theory.stationary import Moments
from steadyhand.tasks.lqg import A, B, Q, R, solve_riccati, true_gain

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


def clean_curvature(moments: Moments) -> float:
    """The `c′` for which the worst gap without noise is `c′ · PRMSE²` to second order.

    There the expert is optimal, so an error `Δ` adds just `(R + BᵀPB) (Δ s)²` at each step.
    """
    cost_to_go, gain = solve_riccati(A, B, Q, R)
    visits = solve_discrete_lyapunov(A + B @ gain, np.eye(len(A)))
    worst = eigh(visits, moments.forecast_covariance, eigvals_only=True)[-1]
    return float((R + B.T @ cost_to_go @ B).item() * worst / np.trace(cost_to_go))

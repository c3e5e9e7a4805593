"""Long-run moments of the LQG task under the appendix's noise, `ε_t = u_{t-H} + … + u_t`.

The state stacked with the last H + 1 draws is a Markov chain, so one Lyapunov equation gives
every covariance. Gains have shape (1, 2), as in `tasks.lqg`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from steadyhand.tasks.lqg import A, B, Q, R, true_gain

STATES = len(A)


@dataclass(frozen=True)
class Moments:
    """Second moments of the expert's noisy states, and the errors that they give a policy."""

    covariance: np.ndarray  # Σ = Cov(s_t)
    forecast: np.ndarray  # M in E[s_t | s_{t-H}] = M s_{t-H}
    confounding: np.ndarray  # G in E[ε_t | s_t] = G s_t

    @property
    def forecast_covariance(self) -> np.ndarray:
        """M Σ Mᵀ: the part of the state that the instrument predicts."""
        return self.forecast @ self.covariance @ self.forecast.T

    def rms(self, gain: np.ndarray) -> float:
        """The root mean square of `gain @ s`. Of an error in the gain, this is the RMSE."""
        return float(np.sqrt(np.sum(gain @ self.covariance * gain)))

    def projected_rms(self, gain: np.ndarray) -> float:
        """The same of `E[gain @ s_t | s_{t-H}]`. Of an error in the gain, this is the PRMSE."""
        return self.rms(gain @ self.forecast)


def expert_moments(horizon: int) -> Moments:
    transition, stacked = _stacked_chain(true_gain(), horizon)
    covariance = stacked[:STATES, :STATES]
    lagged = (np.linalg.matrix_power(transition, horizon) @ stacked)[:STATES, :STATES]
    noise_with_state = stacked[STATES:, :STATES].sum(0, keepdims=True)
    precision = np.linalg.inv(covariance)
    return Moments(covariance, lagged @ precision, noise_with_state @ precision)


def noisy_cost(gain: np.ndarray, horizon: int) -> float:
    """The long-run cost of a step under the noise. Infinite if the gain is unstable."""
    if not _is_stable(gain):
        return np.inf
    stacked = _stacked_chain(gain, horizon)[1]
    action = np.hstack([gain, np.ones((1, horizon + 1))])
    return float(
        np.trace(Q @ stacked[:STATES, :STATES]) + np.trace(R @ action @ stacked @ action.T)
    )


def clean_cost(gain: np.ndarray) -> float:
    """The expected cost of an endless episode from `N(0, I)` with no noise."""
    if not _is_stable(gain):
        return np.inf
    return float(np.trace(solve_discrete_lyapunov((A + B @ gain).T, Q + gain.T @ R @ gain)))


def _is_stable(gain: np.ndarray) -> bool:
    return bool(np.abs(np.linalg.eigvals(A + B @ gain)).max() < 1)


def _stacked_chain(gain: np.ndarray, horizon: int) -> tuple[np.ndarray, np.ndarray]:
    """The transition matrix and the stationary covariance of `(s_t, u_t, …, u_{t-H})`."""
    size = STATES + horizon + 1
    transition = np.zeros((size, size))
    transition[:STATES, :STATES] = A + B @ gain
    transition[:STATES, STATES:] = B
    transition[STATES:, STATES:] = np.eye(horizon + 1, k=-1)
    fresh_draw = np.zeros((size, size))
    fresh_draw[STATES, STATES] = 1.0
    return transition, solve_discrete_lyapunov(transition, fresh_draw)

"""Theorems 1 and 2: what DoubIL's and ResiduIL's objectives promise of the projected error.

Each function fits a linear policy to a sample, then works out the theorem's bound exactly, from
the population's moments. The policy class is the ball of gains within `RADIUS` of zero.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import sqrtm

from steadyhand.study.theory.sampled import regress
from steadyhand.study.theory.stationary import Moments
from steadyhand.tasks.lqg import true_gain

RADIUS = 5.0  # The expert's gain has length 4.3, so the class holds it, as Theorem 2 assumes.
GAME_STEP = 0.2
GAME_CHECKPOINTS = (3, 10, 30, 100, 300, 1000)


def two_stage_fit(
    instruments: np.ndarray, states: np.ndarray, actions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A gain, and the first stage that it was fitted through."""
    forecast = regress(states, instruments)
    return _into_class(regress(actions, instruments @ forecast.T)), forecast


def two_stage_bound(gain: np.ndarray, forecast: np.ndarray, moments: Moments) -> float:
    """Theorem 1's `√ε + √δ`: the second stage's loss, and the first's for the worst policy."""
    second_stage = moments.rms(true_gain() @ moments.forecast - gain @ forecast)
    first_stage = RADIUS * np.linalg.norm(
        (forecast - moments.forecast) @ sqrtm(moments.covariance), 2
    )
    return float(second_stage + first_stage)


def play_game(
    instruments: np.ndarray, states: np.ndarray, actions: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The gain and a linear critic at each checkpoint of play on `mean(2 r f - f²)`."""
    scale = np.linalg.inv(instruments.T @ instruments)  # Steps in whitened coordinates.
    action_fit, state_fit = actions.T @ instruments @ scale, states.T @ instruments @ scale
    pull = instruments.T @ states @ scale
    gain, critic = np.zeros_like(action_fit), np.zeros_like(action_fit)
    for step in range(1, GAME_CHECKPOINTS[-1] + 1):
        gain = _into_class(gain + GAME_STEP * critic @ pull)
        critic = critic + GAME_STEP * (action_fit - gain @ state_fit - critic)
        if step in GAME_CHECKPOINTS:
            yield gain, critic


def game_bound(gain: np.ndarray, critic: np.ndarray, moments: Moments) -> float:
    """Theorem 2's `√ε`, for the least ε of which the pair is an ε-equilibrium (eq. 26 to 28)."""
    state_with_critic = moments.forecast @ moments.covariance @ critic.T  # E[s_t f(s_{t-H})]

    def payoff(gain: np.ndarray, critic: np.ndarray) -> float:
        residual_with_instrument = (true_gain() - gain) @ moments.forecast @ moments.covariance
        return 2 * np.sum(residual_with_instrument * critic) - moments.rms(critic) ** 2

    best_critic = (true_gain() - gain) @ moments.forecast
    length = np.linalg.norm(state_with_critic)
    best_gain = RADIUS * state_with_critic.T / length if length else gain
    played = payoff(gain, critic)
    regret = max(payoff(gain, best_critic) - played, played - payoff(best_gain, critic))
    return float(np.sqrt(2 * regret))


def _into_class(gain: np.ndarray) -> np.ndarray:
    return gain / max(1.0, float(np.linalg.norm(gain)) / RADIUS)

"""Gymnasium's Pendulum-v1 as a task. Copy this file into workflow/src/steadyhand/tasks/."""

import gymnasium
import numpy as np

from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.simulator import Simulator

ACTION_BOUNDS = (-2.0, 2.0)
EPISODE_STEPS = 200


def make_env() -> gymnasium.Env:
    return gymnasium.make("Pendulum-v1")


def make_expert(seed: int, *, units: int = 256) -> Policy:
    """A swing-up controller, copied into one layer of random tanh units by least squares.

    A task with no known controller can return `steadyhand.simulation.ppo.train_expert(...)`.
    """
    rng = stream(seed, "pendulum expert")
    angle, speed = rng.uniform(-np.pi, np.pi, 10_000), rng.uniform(-8.0, 8.0, 10_000)
    missing_energy = 15 * (1 - np.cos(angle)) - speed**2 / 2
    pump = 3 * np.tanh(speed) * np.tanh(missing_energy / 2)
    balance = 4 * np.tanh(-2.5 * angle - 0.5 * speed)
    torque = np.where(np.cos(angle) > 0.8, balance, pump)

    weight = rng.normal(size=(3, units)) * [[1.5], [1.5], [0.5]]
    bias = rng.normal(size=units)
    features = np.tanh(_observe(angle, speed) @ weight + bias)
    readout = np.linalg.lstsq(features, torque[:, None], rcond=1e-4)[0]
    low, high = ACTION_BOUNDS
    return Policy(
        (weight[None], readout[None]), (bias[None], np.zeros((1, 1))), "tanh", low=low, high=high
    )


def make_simulator() -> Simulator:
    """Optional: only DoubIL needs it."""

    def simulate(states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        cos, sin, speed = states.T
        torque = np.clip(actions[:, 0], *ACTION_BOUNDS)
        speed = np.clip(speed + 0.05 * (15 * sin + 3 * torque), -8.0, 8.0)
        return _observe(np.arctan2(sin, cos) + 0.05 * speed, speed)

    return simulate


def _observe(angle: np.ndarray, speed: np.ndarray) -> np.ndarray:
    return np.column_stack([np.cos(angle), np.sin(angle), speed])

"""A hanging pendulum, knocked about at random, that an operator's torque keeps near the bottom.

The state is (angle, speed). It is cheap and nonlinear, and stays bounded under a late or weak
operator, which suits it to the `operators` study. Its knocks leave it without a simulator.
"""

from collections.abc import Sequence

import numpy as np

from steadyhand.policy import Policy

ACTION_BOUNDS = None
EPISODE_STEPS = 120
STEP_SECONDS = 0.1
DIVERGED = 1e6  # An unstable policy's episode ends at a state this large.

GRAVITY, FRICTION, TORQUE = 2.0, 0.8, 1.4  # Accelerations: per sine, per speed and per action.
KNOCK = 0.16  # The deviation of each step's random change of speed.
START = np.array([0.8, 0.8])  # The deviations of the first state.
COSTS = np.array([1.0, 0.1, 0.1])  # Of the squared angle, speed and action.


def make_expert(seed: int) -> Policy:
    """`−tanh(1.2·angle + 0.6·speed) − 0.8·tanh(speed)`: firm near rest, and gentle far from it."""
    inner, outer = np.array([[1.2, 0.0], [0.6, 1.0]]), np.array([[-1.0], [-0.8]])
    return Policy((inner[None], outer[None]), (np.zeros((1, 2)), np.zeros((1, 1))), "tanh")


def make_fleet() -> Pendulums:
    return Pendulums()


class Pendulums:
    """The reward is minus the cost."""

    def reset(self, seeds: Sequence[int]) -> np.ndarray:
        size = 2 + EPISODE_STEPS
        draws = np.array([np.random.default_rng(seed).standard_normal(size) for seed in seeds])
        self._states, self._knocks = draws[:, :2] * START, draws[:, 2:] * KNOCK
        self._steps = np.zeros(len(seeds), int)
        return self._states.copy()

    def step(
        self, running: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        angle, speed = self._states[running].T
        costs = np.column_stack([angle, speed, actions]) ** 2 @ COSTS
        acceleration = TORQUE * actions[:, 0] - GRAVITY * np.sin(angle) - FRICTION * speed
        speed = speed + STEP_SECONDS * acceleration + self._knocks[running, self._steps[running]]
        self._states[running] = states = np.column_stack([angle + STEP_SECONDS * speed, speed])
        self._steps[running] += 1
        return states, -costs, (np.abs(states) > DIVERGED).any(1)

    def set_states(self, running: np.ndarray, states: np.ndarray) -> None:
        self._states[running] = states

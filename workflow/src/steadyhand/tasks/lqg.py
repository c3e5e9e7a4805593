"""The appendix's brick on a frozen lake: linear dynamics, quadratic cost, a linear expert."""

from collections.abc import Sequence

import numpy as np

from steadyhand.policy import Policy
from steadyhand.simulator import Simulator

ACTION_BOUNDS = None
EPISODE_STEPS = 200
DIVERGED = 1e50  # An unstable policy's episode ends at a state this large, before it overflows.

A = np.array([[1.0, 0.1], [0.0, 1.0]])
B = np.array([[0.005], [0.1]])
Q = np.eye(2)
R = np.array([[0.1]])


def solve_riccati(
    a: np.ndarray, b: np.ndarray, q: np.ndarray, r: np.ndarray, max_iterations: int = 100_000
) -> tuple[np.ndarray, np.ndarray]:
    """The cost-to-go `P` and the gain `K` of the best policy `action = K @ state`, by iteration."""
    cost_to_go = q
    for _ in range(max_iterations):
        gain = -np.linalg.solve(r + b.T @ cost_to_go @ b, b.T @ cost_to_go @ a)
        closed_loop = a + b @ gain
        updated = q + gain.T @ r @ gain + closed_loop.T @ cost_to_go @ closed_loop
        if np.abs(updated - cost_to_go).max() <= 1e-13 * np.abs(cost_to_go).max():
            return updated, gain
        cost_to_go = updated
    raise ArithmeticError(f"the Riccati iteration did not settle in {max_iterations} steps")


def true_gain() -> np.ndarray:
    """The expert's gain, of shape (1, 2)."""
    return solve_riccati(A, B, Q, R)[1]


def make_expert(seed: int) -> Policy:
    return Policy.linear(true_gain())


def make_simulator() -> Simulator:
    return _advance


def make_fleet() -> Bricks:
    return Bricks()


def _advance(states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return states @ A.T + actions @ B.T


class Bricks:
    """Episodes that start from `N(0, I)`. The reward is minus the cost."""

    def reset(self, seeds: Sequence[int]) -> np.ndarray:
        self._states = np.array([np.random.default_rng(seed).standard_normal(2) for seed in seeds])
        return self._states.copy()

    def step(
        self, running: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        states = self._states[running]
        costs = (states @ Q * states).sum(1) + (actions @ R * actions).sum(1)
        self._states[running] = next_states = _advance(states, actions)
        return next_states, -costs, (np.abs(next_states) > DIVERGED).any(1)

    def set_states(self, running: np.ndarray, states: np.ndarray) -> None:
        self._states[running] = states

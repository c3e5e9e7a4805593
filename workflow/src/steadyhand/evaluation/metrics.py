"""How far a policy's actions lie from the expert's."""

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy


def action_errors(policy: Policy, test: Demonstrations) -> dict[str, float]:
    """`mse` over steps and dimensions, and the paper's `episode_norm`.

    `episode_norm` is the Frobenius norm of an episode's errors, averaged over episodes, so it also
    grows with their length.
    """
    squares = (policy(test.states) - test.actions) ** 2
    norms = np.sqrt(np.add.reduceat(squares.sum(1), test.starts))
    return {"mse": float(squares.mean()), "episode_norm": float(norms.mean())}


def gain_error(policy: Policy, true_gain: np.ndarray) -> float | None:
    """The Frobenius distance between the gains, or None if the policy is not linear."""
    axes = np.eye(true_gain.shape[1])
    intercept = policy(np.zeros(len(axes)))
    forward, backward = policy(axes) - intercept, policy(-axes) - intercept
    if not np.allclose(forward, -backward, rtol=1e-4, atol=1e-5):
        return None
    return float(np.linalg.norm(forward.T - true_gain))

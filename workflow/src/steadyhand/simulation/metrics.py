"""How far a policy's actions lie from the expert's."""

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy


def action_errors(policy: Policy, test: Demonstrations) -> dict[str, float]:
    """`mse` over steps and dimensions, and the paper's `episode_norm`.

    `episode_norm` is the Frobenius norm of an episode's errors, averaged over episodes, so it also
    grows with their length.
    """
    squares = (policy.along(test) - test.actions) ** 2
    norms = np.sqrt(np.add.reduceat(squares.sum(1), test.starts))
    return {"mse": float(squares.mean()), "episode_norm": float(norms.mean())}


def gain_error(policy: Policy, true_gain: np.ndarray) -> float | None:
    """The Frobenius distance between the gains, or None if the policy is not linear."""
    if policy.history > 1 or policy.chunk > 1:
        return None
    axes = np.eye(policy.state_size)
    intercept = policy(np.zeros(policy.state_size))
    gain = (policy(axes) - intercept).T
    elsewhere = np.vstack([-2 * axes, 3 - axes])
    if not np.allclose(policy(elsewhere), elsewhere @ gain.T + intercept):
        return None
    return float(np.linalg.norm(gain - true_gain))

"""Actions that are codes, such as buttons or a `Discrete` space, need a classifier.

The mean of "left" (1) and "right" (3) is "up" (2), or a fraction that no environment accepts.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import log_softmax

from steadyhand.cloning.learner import BATCH, Design, Learner
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy

DESIGN = Design(hidden=(64, 64), rate=6e-3, decay=0.1)
STEPS = 4000
LEAST_STEPS, MOST_PASSES = 300, 60
STEEP = 2.0**40  # A power of two multiplies exactly.


def classifier(
    demos: Demonstrations, seed: int, steps: int | None = None, linear: bool = False
) -> Policy:
    """For each action column, the likeliest of its logged values under a softmax."""
    codes = [np.unique(column) for column in demos.actions.T]
    counts = [len(each) for each in codes]
    column_of_code = np.repeat(np.arange(len(codes)), counts)
    design = Design(hidden=(), rate=0.1) if linear else DESIGN
    learner = Learner(demos, seed, 1, design, sum(counts))

    def targets(rows: np.ndarray, _: np.ndarray) -> np.ndarray:
        return demos.actions[rows][:, column_of_code] == np.concatenate(codes)

    def cross_entropy(scores: np.ndarray, chosen: np.ndarray) -> tuple[float, np.ndarray]:
        parts = np.split(scores, np.cumsum(counts)[:-1], axis=1)
        logs = np.hstack([log_softmax(part, axis=1) for part in parts])
        return -float((logs * chosen).sum(1).mean()), np.exp(logs) - chosen

    rows = demos.rows_with_history(0)
    steps = steps or int(np.clip(MOST_PASSES * len(rows) / BATCH, LEAST_STEPS, STEPS))
    curve = learner.descend(rows, targets, cross_entropy, steps, "classifier")
    summary = (
        "The actions are discrete, so the policy is a classifier that returns only logged values, "
        "with no correction for noise. If values between them are valid too, give action bounds."
    )
    info = {"summary": summary, "chosen": "classifier", "learning_curve": curve}
    return _pick_the_best(learner.policy(info=info), codes)


def _pick_the_best(scorer: Policy, codes: list[np.ndarray]) -> Policy:
    """Append ReLU layers that return each column's code of the highest score.

    `relu(1 - STEEP Σ_j relu(score_j - score_k))` is 1 for the best `k` and 0 for the others. So
    the result is an ordinary network, which saves and exports as any other.
    """
    eyes = [np.eye(len(each)) for each in codes]
    leads = block_diag(*(np.tile(eye, len(eye)) - np.repeat(eye, len(eye), 1) for eye in eyes))
    beaten = -STEEP * block_diag(*(np.repeat(eye, len(eye), 0) for eye in eyes))
    values = block_diag(*(each[:, None] for each in codes))
    return replace(
        scorer,
        weights=(*scorer.weights[:-1], scorer.weights[-1] @ leads, beaten[None], values[None]),
        biases=(
            *scorer.biases[:-1],
            scorer.biases[-1] @ leads,
            np.ones((1, len(values))),
            np.zeros((1, len(codes))),
        ),
    )

"""The clone for wide logs and sharp policies, which small tanh networks underfit.

It is the network that practitioners start from, with no penalty: smoothing lowers the held-out
error, but can erase the small moves that carry a task from one stage to the next.
"""

from dataclasses import replace

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.cloning.clone import Clone, held_out_rows
from steadyhand.cloning.learner import BATCH, Design
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.stats.scaling import Units

DESIGN = Design(hidden=(256, 256), rate=2e-3)
STEPS = 7000  # Unless that makes more or fewer passes over the log than these:
LEAST_PASSES, MOST_PASSES = 2, 150
TRIAL = 0.2  # The share of the steps that leave the held-out episodes unseen.


class WideClone:
    """Starts with a short trial, so that a caller can see `error` before it pays for the rest.

    `held_out` masks the rows that the trial has not seen. It leaves `residuals` there, with each
    action in its own deviations, and `error` is their mean square.
    """

    def __init__(
        self, demos: Demonstrations, seed: int, bounds: Bounds | None, steps: int | None = None
    ) -> None:
        self.demos, self.clone = demos, Clone(demos, seed, DESIGN, bounds)
        batches = -(-len(demos.states) // BATCH)
        steps = steps or int(np.clip(STEPS, LEAST_PASSES * batches, MOST_PASSES * batches))
        trial_steps = max(int(TRIAL * steps), 1)
        self.steps_left = max(steps - trial_steps, 1)
        observed = demos.history >= 0
        self.held_out = held_out_rows(demos, seed) & observed
        self.clone.descend(np.flatnonzero(observed & ~self.held_out), trial_steps, "wide clone")
        guesses = self.clone.policy()(demos.states[self.held_out])
        scale = Units.standard(demos.actions).scale
        self.residuals = (demos.actions[self.held_out] - guesses) / scale
        self.error = float(np.mean(self.residuals**2)) if self.residuals.size else np.inf

    def finish(self) -> Policy:
        """Train on every episode."""
        curve = self.clone.descend(self.demos.rows_with_history(0), self.steps_left, "wide clone")
        info = {
            "summary": f"The policy is one wide network, of {DESIGN.hidden[0]} units a layer.",
            "held_out_error": self.error if np.isfinite(self.error) else None,
            "learning_curve": curve,
        }
        return replace(self.clone.policy(), info=info)


def wide_clone(
    demos: Demonstrations, seed: int, bounds: Bounds | None = None, steps: int | None = None
) -> Policy:
    return WideClone(demos, seed, bounds, steps).finish()

"""One ReLU network and its training, whatever it is asked to predict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from steadyhand.cloning.view import View, spacing
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.loop import Curve, train
from steadyhand.training.optimisers import Adam

BATCH = 128
BATCHES_A_BLOCK = 32  # Gathered at once, so that neither a step's overhead nor memory grows.
WARM_UP_STEPS = 100
CHANGE_JITTER = 3  # Times the state's: a policy that trusts its last move only repeats it.
AT_REST = 0.2  # The share of rows shown with no history, so that the policy learns to set off.
SUMMARY_ROWS = 30_000  # Enough for means and deviations.

# From rows and their inputs to one array of targets a row.
Targets = Callable[[np.ndarray, np.ndarray], np.ndarray]
# From outputs and targets to the mean loss, and each output's slope of its own loss.
Loss = Callable[[np.ndarray, np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Design:
    hidden: tuple[int, ...]
    rate: float
    decay: float = 0.0  # Decoupled from the gradient, as in AdamW.
    jitter: float = 0.0  # Noise on the inputs, as a share of the distance between episodes.


class Learner:
    def __init__(
        self, demos: Demonstrations, seed: int, history: int, design: Design, outputs: int
    ) -> None:
        self.demos, self.design, self.random = demos, design, stream(seed, "clone batches")
        rows = demos.rows_with_history(0)
        self.typical_rows = rows[:: -(-len(rows) // SUMMARY_ROWS)]
        self.view = View.of(demos, self.typical_rows, history)
        jitter = design.jitter and design.jitter * spacing(demos, self.typical_rows)
        self.jitter = jitter * np.repeat([*[CHANGE_JITTER] * (history - 1), 1], len(demos.states.T))
        widths = len(self.view.units.scale), *design.hidden, outputs
        self.stack = Stack(widths, [stream(seed, "clone weights")])

    def descend(
        self, rows: np.ndarray, targets: Targets, loss: Loss, steps: int, label: str
    ) -> Curve:
        """Adam on a cosine, from the present weights."""
        optimiser = Adam(self.stack, self.design.rate)
        block: list[tuple[np.ndarray, np.ndarray]] = []

        def step(number: int) -> np.ndarray:
            if not block:
                drawn = self.random.choice(rows, BATCH * BATCHES_A_BLOCK)
                inputs = self.view(self.demos, drawn)
                wanted = targets(drawn, inputs).astype(np.float32)
                at_rest = self.random.random(len(inputs)) < AT_REST
                inputs[at_rest, : -len(self.demos.states.T)] = 0
                inputs += self.jitter * self.random.standard_normal(inputs.shape, np.float32)
                batches = np.split(inputs, BATCHES_A_BLOCK), np.split(wanted, BATCHES_A_BLOCK)
                block.extend(zip(*batches, strict=True))
            inputs, wanted = block.pop()
            value, slopes = loss(self.stack.forward(inputs[None])[0], wanted)
            self.stack.backward(slopes[None] / slopes.size)
            share = min((number + 1) / WARM_UP_STEPS, 1) * (1 + np.cos(np.pi * number / steps)) / 2
            optimiser.step(share)
            self.stack.parameters *= np.float32(1 - self.design.rate * share * self.design.decay)
            return np.array([value])

        return train(step, steps, label)[0]

    def policy(self, **fields: Any) -> Policy:
        policy = self.stack.policy([0], **self.view.policy_fields, **fields)
        return replace(policy, weights=(self.view.fold(policy.weights[0]), *policy.weights[1:]))

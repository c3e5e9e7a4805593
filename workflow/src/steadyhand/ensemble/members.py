"""One network for each fold, trained side by side on the likelihood of the logged actions."""

from collections.abc import Sequence

import numpy as np

from steadyhand.ensemble.folds import FOLDS, Folds, Rows
from steadyhand.ensemble.soap import Soap
from steadyhand.likelihood.noise_model import NoiseModel
from steadyhand.seeds import stream
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.loop import Curve, train

RATE = 0.02
WARM_UP_STEPS = 20
# Large first-layer weights are what make a policy rough, so they pay more.
FIRST_LAYER_PENALTY = 6.0
SKIP_PENALTY = 0.1


class Members:
    """Tanh networks with a linear skip path. Member `k` never sees fold `k` until told to."""

    def __init__(self, data: Folds, hidden: Sequence[int], seed: int) -> None:
        self.data = data
        widths = data.rows.states.shape[1], *hidden, data.rows.actions.shape[1]
        generators = [stream(seed, "member", member) for member in range(FOLDS)]
        self.stack = stack = Stack(widths, generators, "tanh", skip=True)
        stack.weights[-1] *= 0.1

    def start_near(self, linear: np.ndarray) -> None:
        """Set the linear path. The last row of the coefficients is the intercept."""
        self.stack.skip[:], self.stack.biases[-1][:] = linear[:-1], linear[-1]

    def held_out_residuals(self) -> np.ndarray:
        """The scored rows' residuals, each under the member that holds it out."""
        rows = self.data.scored
        outputs = self.stack.forward(rows.states[None], False)[rows.folds, np.arange(len(rows))]
        return rows.actions - np.clip(outputs, self.data.low, self.data.high)

    def descend(
        self, noise: NoiseModel, penalty: float, steps: int, label: str, hold_out: bool = True
    ) -> Curve:
        """Minimise half the squared innovations plus half `penalty` times the squared weights."""
        optimiser, batches = Soap(self.stack), self.data.batches
        decay = self._decay(penalty) / len(self.data.rows)

        def step(number: int) -> np.ndarray:
            losses = self.set_gradients(batches[number % len(batches)], noise, hold_out)
            self.stack.gradients += decay * self.stack.parameters
            optimiser.step(RATE * min((number + 1) / WARM_UP_STEPS, 1, 2 - 2 * number / steps))
            return losses.mean(keepdims=True)

        return train(step, steps, label)[0]

    def set_gradients(self, rows: Rows, noise: NoiseModel, hold_out: bool) -> np.ndarray:
        """Each member's mean of half the squared innovations, with its gradient in the stack."""
        outputs = self.stack.forward(rows.states[None])
        # Bounds as large as the batch spare NumPy an inner loop over a few actions.
        low, high = (np.tile(side, (len(rows), 1)) for side in (self.data.low, self.data.high))
        clamped = np.minimum(np.maximum(outputs, low), high)
        seen = (rows.folds != np.arange(FOLDS)[:, None]) | (not hold_out)
        weights = (seen / np.maximum(seen.sum(1, keepdims=True), 1))[..., None]
        steps = np.tile(rows.steps, FOLDS)
        errors = clamped - rows.actions
        innovations = noise.whiten(errors.reshape(len(steps), -1), steps)
        slopes = noise.whiten_transposed(innovations, steps).reshape(errors.shape) * weights
        self.stack.backward(slopes * (clamped == outputs))
        return 0.5 * np.einsum("kij,kij->k", slopes, errors)

    def _decay(self, penalty: float) -> np.ndarray:
        decay = np.full_like(self.stack.parameters, penalty)
        weights, biases, skip = self.stack.split(decay)
        weights[0] *= FIRST_LAYER_PENALTY
        biases[0] *= FIRST_LAYER_PENALTY
        biases[-1][:], skip[:] = 0, SKIP_PENALTY
        return decay

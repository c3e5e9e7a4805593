"""Adam and its variants, each one fused pass over a stack's flat buffers."""

import numpy as np

from steadyhand.compiling import compiled
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.kernels.tiles import flush_denormals, restore_denormals

EPSILON = np.float32(1e-8)


class Adam:
    """Adam (Kingma and Ba 2015), with weight decay as an L2 term in the gradient.

    `rate` may be changed between steps. `decay` holds the weight decay of each parameter.
    """

    optimism = 0.0

    def __init__(
        self,
        stack: Stack,
        rate: float,
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0.0,
        decay_biases: bool = True,
    ) -> None:
        self.stack, self.rate, self.betas, self.steps = stack, rate, betas, 0
        self.decay = np.full_like(stack.parameters, weight_decay)
        if not decay_biases:
            for bias in stack.split(self.decay)[1]:
                bias.fill(0)
        memory = np.zeros((3, stack.parameters.size), np.float32)
        self._flat = stack.parameters.ravel(), stack.gradients.ravel(), self.decay.ravel(), *memory

    def step(self, share: float = 1.0) -> None:
        """Move the parameters against the stack's gradients, at this share of the rate."""
        self.steps += 1
        first, second = map(float, self.betas)
        settings = float(self.rate * share), first, second, self.optimism
        _update(self._flat, self.steps, settings)


class AdamW(Adam):
    """With the weight decay taken out of the gradient (Loshchilov and Hutter 2019)."""

    def __init__(self, stack: Stack, rate: float, weight_decay: float) -> None:
        super().__init__(stack, rate)
        self.weight_decay = weight_decay

    def step(self, share: float = 1.0) -> None:
        self.stack.parameters *= np.float32(1 - share * self.rate * self.weight_decay)
        super().step(share)


class OptimisticAdam(Adam):
    """Moves by twice Adam's direction less the previous one (Daskalakis et al. 2018).

    Anticipating the opponent's move makes a game spiral in where plain Adam circles.
    """

    optimism = 1.0


@compiled
def _update(stack: tuple[np.ndarray, ...], step: int, settings: tuple[float, ...]) -> None:
    parameters, gradients, decay, means, squares, previous = stack
    rate, beta1, beta2, optimism = settings
    mode = flush_denormals()
    keep1, keep2 = np.float32(beta1), np.float32(beta2)
    take1, take2 = np.float32(1 - beta1), np.float32(1 - beta2)
    unbias1, unbias2 = np.float32(1 / (1 - beta1**step)), np.float32(1 / (1 - beta2**step))
    now, before = np.float32(rate * (1 + optimism)), np.float32(rate * optimism)
    for i in range(len(parameters)):
        gradient = gradients[i] + decay[i] * parameters[i]
        mean = keep1 * means[i] + take1 * gradient
        square = keep2 * squares[i] + take2 * gradient * gradient
        direction = mean * unbias1 / (np.sqrt(square * unbias2) + EPSILON)
        parameters[i] -= now * direction - before * previous[i]
        means[i], squares[i], previous[i] = mean, square, direction
    restore_denormals(mode)

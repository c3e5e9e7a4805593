"""SOAP (Vyas et al. 2024): Adam in the eigenbasis of each layer's gradient covariance.

Whitening makes the loss ill-conditioned, which slows plain Adam far more than it slows this.
"""

from collections.abc import Sequence

import numpy as np

MOMENTUM = 0.93
SQUARES_KEPT = 0.95
COVARIANCE_KEPT = 0.97
STEPS_BETWEEN_BASES = 20
_EARLY_BASES = (3, 6, 11)  # The first few gradients span few directions.


class Soap:
    def __init__(self, values: Sequence[np.ndarray], gradients: Sequence[np.ndarray]) -> None:
        """One (members, inputs, outputs) view for each layer."""
        self._layers = [_Layer(*pair) for pair in zip(values, gradients, strict=True)]
        self._steps = 0

    def step(self, rate: float) -> None:
        """Move the parameters against their gradients."""
        self._steps += 1
        renew = self._steps % STEPS_BETWEEN_BASES == 1 or self._steps in _EARLY_BASES
        unbias = (1 - SQUARES_KEPT**self._steps) ** 0.5 / (1 - MOMENTUM**self._steps)
        for layer in self._layers:
            layer.step(np.float32(rate * unbias), renew)


class _Layer:
    def __init__(self, values: np.ndarray, gradients: np.ndarray) -> None:
        self.values, self.gradients = values, gradients
        self.mean, self.squares = np.zeros_like(values), np.zeros_like(values)
        members, *sides = values.shape
        self.covariances = [np.zeros((members, side, side), np.float32) for side in sides]
        self.bases = self.covariances

    def step(self, rate: np.float32, renew: bool) -> None:
        gradient, transposed = self.gradients, self.gradients.mT.copy()
        products = gradient @ transposed, transposed @ gradient
        for covariance, product in zip(self.covariances, products, strict=True):
            covariance *= COVARIANCE_KEPT
            covariance += product
        if renew:
            self.bases = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
        left, right = self.bases
        self.mean += (1 - MOMENTUM) * (gradient - self.mean)
        self.squares += (1 - SQUARES_KEPT) * ((left.mT @ gradient @ right) ** 2 - self.squares)
        direction = left.mT @ self.mean @ right / (np.sqrt(self.squares) + 1e-8)
        self.values -= rate * (left @ direction @ right.mT)

"""A mixture density network: its outputs are the terms of a mixture of diagonal Gaussians."""

import numpy as np
from scipy.special import softmax

_LEAST_LOG_STD = -6.0  # Of standardised targets. A column that is determined would go on falling.


class Mixture:
    """From outputs (..., components · (1 + 2·columns)): logits, means and log deviations."""

    def __init__(self, outputs: np.ndarray, components: int) -> None:
        terms = outputs.reshape(*outputs.shape[:-1], components, -1)
        self.logits = terms[..., 0]
        self.means, raw = np.split(terms[..., 1:], 2, axis=-1)
        self.log_std, self._free = np.maximum(raw, _LEAST_LOG_STD), raw > _LEAST_LOG_STD

    def loss(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's negative log density, less a constant, and its slopes in the outputs."""
        precision = np.exp(-self.log_std)
        z = (targets[..., None, :] - self.means) * precision
        weights = softmax(self.logits, axis=-1)
        joint = np.log(weights + 1e-30) - (0.5 * z**2 + self.log_std).sum(-1)
        posterior = softmax(joint, axis=-1)
        share = posterior[..., None]
        slopes = np.concatenate(
            [
                (weights - posterior)[..., None],
                -share * z * precision,
                share * (1 - z**2) * self._free,
            ],
            axis=-1,
        )
        losses = np.log(posterior.max(-1)) - joint.max(-1)
        return losses, slopes.reshape(*losses.shape, -1)

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        """One for each row of outputs (rows, ·)."""
        chosen = (
            np.arange(len(self.logits)),
            (self.logits + rng.gumbel(size=self.logits.shape)).argmax(1),
        )
        means = self.means[chosen]
        return means + np.exp(self.log_std[chosen]) * rng.standard_normal(means.shape, np.float32)

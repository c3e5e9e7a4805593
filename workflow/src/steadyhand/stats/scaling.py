"""Between the data's units and the ones a network is trained in."""

from dataclasses import dataclass
from typing import Self

import numpy as np

# A direction with less than this share of a column's variance is rounding, not signal.
COLLINEAR = 1e-10


@dataclass(frozen=True)
class Units:
    """The map `(values - offset) / scale @ mixing`."""

    offset: np.ndarray
    scale: np.ndarray
    mixing: np.ndarray | None = None

    @classmethod
    def raw(cls, values: np.ndarray) -> Self:
        return cls(np.zeros(values.shape[1]), np.ones(values.shape[1]))

    @classmethod
    def standard(cls, values: np.ndarray) -> Self:
        """Zero mean and unit variance. A constant column becomes zeros."""
        varies = np.ptp(values, axis=0) > 0
        return cls(np.where(varies, values.mean(0), values[0]), np.where(varies, values.std(0), 1))

    @classmethod
    def white(cls, values: np.ndarray) -> Self:
        """Uncorrelated too. Directions in which the values never move are dropped."""
        standard = cls.standard(values)
        scaled = (values - standard.offset) / standard.scale
        variances, axes = np.linalg.eigh(scaled.T @ scaled / len(scaled))
        stretch = np.where(variances > COLLINEAR, variances, np.inf) ** -0.5
        return cls(standard.offset, standard.scale, axes * stretch @ axes.T)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        scaled = (values - self.offset) / self.scale
        return (scaled if self.mixing is None else scaled @ self.mixing).astype(np.float32)

    def undo(self, scaled: np.ndarray) -> np.ndarray:
        """Back to the data's units, for units with no mixing."""
        return scaled * self.scale + self.offset

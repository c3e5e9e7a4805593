"""Random curved features, with which a linear fit can follow a smooth function."""

from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True, eq=False)
class Bends:
    """Tanh units in random directions, for values scaled to about one."""

    weights: np.ndarray  # (columns, units)
    centres: np.ndarray  # (units,)

    @classmethod
    def draw(cls, values: np.ndarray, units: int, rng: np.random.Generator) -> Self:
        """Each unit bends at one of the rows, so that none is wasted on empty space."""
        weights = rng.normal(size=(values.shape[1], units)) / np.sqrt(values.shape[1])
        weights *= rng.choice([0.5, 1.0, 2.0], units)
        return cls(weights, np.sum(values[rng.integers(len(values), size=units)].T * weights, 0))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.tanh(values @ self.weights - self.centres)

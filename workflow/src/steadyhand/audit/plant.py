"""A robust linear forecast of each column's next step from the row before."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steadyhand.stats.ridge import solve_ridge

SIGMAS_PER_MEDIAN = 1.4826  # Of a normal variable's size.
ROWS_PER_COEFFICIENT = 8  # With fewer, a fit explains too much by chance.
_REWEIGHTINGS = 5
# An exact plant has no noise to measure surprises by, so this share of a step stands in.
_LEAST_NOISE = 0.01


@dataclass(frozen=True, eq=False)
class Plant:
    """`step = (row - centre) @ effect + drift`, give or take `noise`. Actions are forecast too."""

    centre: np.ndarray
    effect: np.ndarray
    drift: np.ndarray
    noise: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, steps: np.ndarray, pace: np.ndarray, states: int) -> Self | None:
        """Student's t regression, so that the faults being sought do not bend the fit."""
        if len(rows) < ROWS_PER_COEFFICIENT * (rows.shape[1] + 1):
            return None
        centre = middle(rows)
        design = with_constant(rows - centre)
        # Rows far from the others could pull the first fit so near that they would seem right.
        distances = np.abs(design[:, :-1])
        reach = 2 * np.partition(distances.T, len(rows) * 9 // 10)[:, len(rows) * 9 // 10]
        weights = np.maximum(distances / np.where(reach > 0, reach, np.inf), 1).max(1) ** -4
        for _ in range(_REWEIGHTINGS):
            weighted = design.T * weights
            coefficients = solve_ridge(weighted @ design, weighted @ steps, 0.0)
            errors = steps[:, :states] - design @ coefficients[:, :states]
            sizes = errors / _noise(errors, pace[:states])
            weights = 1 / (3 + np.minimum(sizes**2, 1e4).mean(1))
        noise = _noise(steps - design @ coefficients, pace)
        return cls(centre, coefficients[:-1], coefficients[-1], noise)

    def forecast(self, rows: np.ndarray) -> np.ndarray:
        return (rows - self.centre) @ self.effect + self.drift

    def surprise(self, rows: np.ndarray, next_rows: np.ndarray) -> np.ndarray:
        """How far each next value is from its forecast, in units of the noise."""
        errors = -self.forecast(rows)
        errors += next_rows  # In place, since each of these is as large as the log.
        errors -= rows
        return errors / self.noise


def _noise(errors: np.ndarray, pace: np.ndarray) -> np.ndarray:
    return np.maximum(SIGMAS_PER_MEDIAN * middle(np.abs(errors)), _LEAST_NOISE * pace)


def middle(values: np.ndarray) -> np.ndarray:
    """Each column's upper median, several times as fast as `np.median`."""
    return np.partition(values.T, len(values) // 2)[..., len(values) // 2]


def with_constant(values: np.ndarray) -> np.ndarray:
    return np.column_stack([values, np.ones(len(values))])


def slope(effect: np.ndarray, cause: np.ndarray) -> tuple[float, float]:
    """The slope through the origin, with a standard error that allows for unequal noise."""
    effect, cause = effect.reshape(len(effect), -1), cause.reshape(len(cause), -1)
    total = (cause**2).sum() + np.finfo(float).tiny
    estimate = (effect * cause).sum() / total
    return estimate, np.linalg.norm(((effect - estimate * cause) * cause).sum(1)) / total

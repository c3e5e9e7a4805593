"""Directions in the action space along which the noise is independent.

One wobble may shake several actions. Then some directions hold almost none, and there the log
shows the intent nearly exactly.
"""

import numpy as np

from steadyhand.operator.record import Record
from steadyhand.stats.kalman import EXACT, MISSING

_WORTH_MIXING = 0.05  # Log likelihood a row. Two actions gain this at a correlation of 0.3.
_MEMORY_LAGS = (1, 2, 4)  # The lags at which two axes' memories are told apart.
_TINY = 1e-12  # Of actions scaled to variance one.
QUIET = 0.05  # An axis with less of the loudest one's variance holds only the policy's own error.


def choose_axes(record: Record, residuals: np.ndarray) -> np.ndarray:
    """Unit columns (m, m), loudest first and switches last. Odd columns stay unmixed."""
    axes = np.eye(residuals.shape[1])
    uncensored = np.flatnonzero(np.isin(record.kinds, (EXACT, MISSING)).all(0) & ~record.switches)
    mixed = [
        c for c in uncensored if np.array_equal(record.kinds[:, c], record.kinds[:, uncensored[0]])
    ]
    if len(mixed) > 1:
        axes[np.ix_(mixed, mixed)] = _unmix(residuals[:, mixed], record.history)
    return axes[:, np.lexsort((-np.sum((residuals @ axes) ** 2, 0), record.switches))]


def _unmix(residuals: np.ndarray, history: np.ndarray) -> np.ndarray:
    covariance = residuals.T @ residuals / len(residuals)
    variances, axes = np.linalg.eigh(covariance)
    variances = variances.clip(0) + _TINY
    if np.sum(np.log(covariance.diagonal() + _TINY) - np.log(variances)) < 2 * _WORTH_MIXING:
        return np.eye(len(axes))
    loud = variances > QUIET * variances[-1]
    white = axes[:, loud] / np.sqrt(variances[loud])
    series, lagged = residuals @ white, np.zeros((loud.sum(),) * 2)
    for lag in _MEMORY_LAGS:
        rows = np.flatnonzero(history >= lag)
        lagged += series[rows].T @ series[rows - lag]
    axes[:, loud] = white @ np.linalg.eigh(lagged + lagged.T)[1]
    return axes / np.linalg.norm(axes, axis=0)

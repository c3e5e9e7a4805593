"""Ridge regression with its penalty chosen on held-out folds."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

_PENALTIES = 10.0 ** np.arange(-4, 5)
_FREE = 1e-8


@dataclass(frozen=True, eq=False)
class Ridge:
    penalties: np.ndarray  # (features, targets)
    coefficients: np.ndarray  # (features, targets), fitted to all rows.
    residuals: np.ndarray  # Each row's comes from a fit that did not see its fold.


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, fold_of_row: np.ndarray, free: int
) -> Ridge:
    """Each target gets its own penalty, which spares the first `free` features."""
    candidates = np.where(np.arange(features.shape[1]) < free, _FREE, _PENALTIES[:, None])
    folds = [fold_of_row == fold for fold in np.unique(fold_of_row)]
    grams = np.array([(part := features[rows]).T @ part for rows in folds])
    moments = np.array([features[rows].T @ targets[rows] for rows in folds])
    gram, moment = grams.sum(0), moments.sum(0)
    fits = [_solve(gram - g, moment - m, candidates) for g, m in zip(grams, moments, strict=True)]
    # The held-out squared error, less a constant, of each penalty and target.
    losses = sum((w * (g @ w - 2 * m)).sum(1) for w, g, m in zip(fits, grams, moments, strict=True))
    best, columns = np.argmin(losses, axis=0), np.arange(targets.shape[1])
    residuals = targets.copy()
    for rows, fit in zip(folds, fits, strict=True):
        residuals[rows] -= features[rows] @ fit[best, :, columns].T
    coefficients = _solve(gram, moment, candidates)[best, :, columns].T
    return Ridge(candidates[best].T, coefficients, residuals)


def _solve(gram: np.ndarray, moment: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    rounding = 1e-13 * np.trace(gram)
    factors = (cho_factor(gram + np.diag(each + rounding)) for each in candidates)
    return np.array([cho_solve(factor, moment) for factor in factors])

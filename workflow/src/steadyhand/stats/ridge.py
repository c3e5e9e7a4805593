"""The one solver of penalised least squares."""

import numpy as np


def solve_ridge(gram: np.ndarray, moment: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    """Solve `(gram + diag(penalty)) x = moment`, for one system (k, k) or a stack of them."""
    diagonal = np.einsum("...ii->...i", gram)
    # This much more keeps collinear columns solvable, whatever their scale.
    added = penalty + 1e-11 * diagonal + 1e-100
    return np.linalg.solve(gram + added[..., None] * np.eye(gram.shape[-1]), moment)


def ridge(design: np.ndarray, targets: np.ndarray, penalty: float | np.ndarray = 0.0) -> np.ndarray:
    """The coefficients (k, m) of `targets` (rows, m) on `design` (rows, k)."""
    return solve_ridge(design.T @ design, design.T @ targets, penalty)

"""κ, the largest ratio of a linear policy's RMSE to the error that an instrument sees (eq. 37)."""

import numpy as np
import pandas as pd

from steadyhand.study.theory.stationary import expert_moments
from steadyhand.tasks.lqg import A, B, true_gain


def kappa(covariance: np.ndarray, forecast: np.ndarray) -> float:
    """The root of the largest generalised eigenvalue of `(Σ, M Σ Mᵀ)`."""
    root = np.linalg.cholesky(covariance)  # Forming M Σ Mᵀ would square a poor condition number.
    return float(np.linalg.norm(np.linalg.solve(forecast @ root, root), 2))


def ill_posedness_table(max_horizon: int) -> pd.DataFrame:
    """κ for H = 1..max_horizon in three ways.

    `kappa_exact` uses the true `E[s_t | s_{t-H}]`. `kappa_appendix` uses `(A + BK)^H`, which leaves
    out the noise that moved `s_{t-H}` and is still acting. `kappa_published` is the paper's curve:
    it takes that power element by element, and bounds the eigenvalue from above.
    """
    closed_loop = A + B @ true_gain()
    rows = []
    for horizon in range(1, max_horizon + 1):
        moments = expert_moments(horizon)
        covariance = moments.covariance
        root = np.linalg.cholesky(covariance)
        weakest = np.linalg.svdvals(closed_loop**horizon @ root)[-1]
        rows.append(
            {
                "horizon": horizon,
                "kappa_exact": kappa(covariance, moments.forecast),
                "kappa_appendix": kappa(covariance, np.linalg.matrix_power(closed_loop, horizon)),
                "kappa_published": np.linalg.norm(root, 2) / weakest,
            }
        )
    return pd.DataFrame(rows)

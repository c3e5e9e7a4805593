"""κ, the largest ratio of a linear policy's RMSE to the error that an instrument sees (eq. 37)."""

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from steadyhand.tasks.lqg import A, B, true_gain
from steadyhand.theory.stationary import expert_moments


def kappa(covariance: np.ndarray, forecast: np.ndarray) -> float:
    """The root of the largest generalised eigenvalue of `(Σ, M Σ Mᵀ)`."""
    predicted = forecast @ covariance @ forecast.T
    return float(np.sqrt(eigh(covariance, predicted, eigvals_only=True)[-1]))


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
        elementwise = closed_loop**horizon
        weakest = np.linalg.eigvalsh(elementwise @ covariance @ elementwise.T)[0]
        rows.append(
            {
                "horizon": horizon,
                "kappa_exact": kappa(covariance, moments.forecast),
                "kappa_appendix": kappa(covariance, np.linalg.matrix_power(closed_loop, horizon)),
                "kappa_published": np.sqrt(np.linalg.eigvalsh(covariance)[-1] / weakest),
            }
        )
    return pd.DataFrame(rows)

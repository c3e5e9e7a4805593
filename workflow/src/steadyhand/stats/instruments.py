"""Two-stage least squares with errors clustered by episode, and the strength of its first stage."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

WEAK_BELOW = 10.0  # The usual rule of thumb for a first-stage F.
_LARGEST_F = 1e12  # A column that never changes within an episode predicts itself exactly.
_COLLINEAR = 1e-6  # Relative singular value; a derived column saved as float32 falls below it.


@dataclass(frozen=True)
class Strength:
    """How well instruments predict regressors, along each canonical direction, strongest first.

    `f` is the squared clustered t statistic of each direction's first stage. Its last entry tests
    the null that some combination of the regressors is unrelated to all the instruments.
    """

    correlation: np.ndarray
    f: np.ndarray


@dataclass(frozen=True)
class TwoStageFit:
    """`outcome = gain @ regressor + intercept`, with clustered standard errors."""

    gain: np.ndarray  # (m, n)
    intercept: np.ndarray  # (m,)
    gain_error: np.ndarray
    intercept_error: np.ndarray
    strength: Strength


def varying_columns(values: np.ndarray) -> np.ndarray:
    """A mask of the columns that change by more than rounding error."""
    return np.ptp(values, axis=0) > 1e-13 * np.abs(values).max(0)


def orthonormalise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Uncorrelated columns of unit variance, and the `basis` that maps centred values to them.

    Constant columns get no weight and collinear ones share theirs, whatever their units.
    """
    varying = varying_columns(values)
    centred = values[:, varying] - values[:, varying].mean(0)
    scale = centred.std(0)
    _, singular, directions = np.linalg.svd(
        np.linalg.qr(centred / scale, mode="r"), full_matrices=False
    )
    kept = singular > _COLLINEAR * singular.max(initial=0.0)
    basis = np.zeros((values.shape[1], kept.sum()))
    basis[varying] = directions[kept].T / singular[kept] / scale[:, None] * np.sqrt(len(values))
    return centred @ basis[varying], basis


def cluster_sums(values: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """The sum of the rows of `values` in each cluster that occurs."""
    _, labels = np.unique(clusters, return_inverse=True)
    membership = sparse.csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    return membership @ values


def first_stage_strength(
    regressors: np.ndarray, instruments: np.ndarray, clusters: np.ndarray
) -> Strength:
    return _strength(orthonormalise(regressors)[0], orthonormalise(instruments)[0], clusters)


def two_stage_least_squares(
    outcomes: np.ndarray, regressors: np.ndarray, instruments: np.ndarray, clusters: np.ndarray
) -> TwoStageFit:
    """Regress each outcome on the part of the regressors that the instruments predict.

    The errors are the sandwich estimate with no small-sample factor. A direction of the
    regressors that the instruments do not predict at all gets a gain of zero.
    """
    rows = len(outcomes)
    x, basis = orthonormalise(regressors)
    z, _ = orthonormalise(instruments)
    centred = outcomes - outcomes.mean(0)
    # Each row's weight in each coefficient.
    influence = z @ np.linalg.pinv(z.T @ x, rcond=1e-10).T
    coefficients = influence.T @ centred
    residuals = centred - x @ coefficients

    gain = (basis @ coefficients).T
    centre = regressors.mean(0)
    gain_error, intercept_error = [], []
    for residual in residuals.T:
        gain_shift = cluster_sums(influence * residual[:, None], clusters) @ basis.T
        intercept_shift = cluster_sums(residual, clusters) / rows - gain_shift @ centre
        gain_error.append(np.linalg.norm(gain_shift, axis=0))
        intercept_error.append(np.linalg.norm(intercept_shift))
    return TwoStageFit(
        gain,
        outcomes.mean(0) - gain @ centre,
        np.array(gain_error),
        np.array(intercept_error),
        _strength(x, z, clusters),
    )


def _strength(x: np.ndarray, z: np.ndarray, clusters: np.ndarray) -> Strength:
    rows = len(x)
    left, correlation, right = np.linalg.svd(z.T @ x / rows, full_matrices=False)
    predictor, predicted = z @ left, x @ right.T
    scores = cluster_sums(predictor * (predicted - correlation * predictor), clusters) / rows
    variance = np.maximum((scores**2).sum(0), 1 / _LARGEST_F)
    unpredicted = (0, max(x.shape[1], 1) - len(correlation))
    return Strength(
        np.pad(np.minimum(correlation, 1.0), unpredicted),
        np.pad(correlation**2 / variance, unpredicted),
    )

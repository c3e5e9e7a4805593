"""The joint fit of the noise and a policy that is linear in given features."""

from dataclasses import dataclass

import numpy as np

from steadyhand.likelihood.noise_model import NoiseModel, fit_noise, fit_white_noise
from steadyhand.likelihood.regression import ArmaRegression

_FLOOR = 1e-6  # The least variance of any axis, as a share of the largest.


@dataclass(frozen=True, eq=False)
class LinearFit:
    coefficients: np.ndarray  # (k, m): the policy is `features @ coefficients`.
    noise: NoiseModel


def fit_linear(
    features: np.ndarray,
    actions: np.ndarray,
    steps: np.ndarray,
    penalty: float | np.ndarray = 1e-8,
    white: bool = False,
) -> LinearFit:
    """Maximum likelihood, with the noise's order chosen unless `white`.

    Scale the actions to about one and include a constant feature. `steps` is each row's position
    in its episode. `penalty`, one number or one a feature, is ridge regression's.
    """
    cloned = _ridge(features, actions, penalty)
    residuals = actions - features @ cloned
    if white:
        return LinearFit(cloned, fit_white_noise(residuals, _FLOOR))
    noise = fit_noise(residuals, steps, features, _FLOOR, penalty)
    return LinearFit(solve_linear(features, actions, steps, noise, penalty), noise)


def solve_linear(
    features: np.ndarray,
    actions: np.ndarray,
    steps: np.ndarray,
    noise: NoiseModel,
    penalty: float | np.ndarray = 1e-8,
) -> np.ndarray:
    """The best coefficients under a fixed noise model: generalised least squares."""
    along_axes = [
        ArmaRegression(actions @ axis, features, steps, penalty).solve(arma).coefficients
        for axis, arma in zip(noise.axes.T, noise.filters, strict=True)
    ]
    return np.linalg.solve(noise.axes.T, np.array(along_axes)).T


def _ridge(features: np.ndarray, actions: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    gram = features.T @ features
    gram[np.diag_indices_from(gram)] += penalty
    return np.linalg.lstsq(gram, features.T @ actions, rcond=1e-13)[0]

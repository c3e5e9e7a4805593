"""Fresh samples of where the demonstrator could have been, made with a simulator."""

import numpy as np

from steadyhand.errors import InputError
from steadyhand.simulator import Simulator


def noise_covariance(residuals: np.ndarray, scale: float | None, shared: bool) -> np.ndarray:
    """The covariance of a flattened window of noise, from residuals of shape (rows, H, m).

    What the caller states replaces that part of the estimate. Correlation over time always
    comes from the residuals.
    """
    rows, _, m = residuals.shape
    if scale is None and not shared:
        flat = residuals.reshape(rows, -1)
        return flat.T @ flat / rows
    by_time = np.einsum("rsm,rtm->st", residuals, residuals)
    spread = np.sqrt(by_time.diagonal()).clip(np.finfo(float).tiny ** 0.5)
    correlation = by_time / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)
    scales = np.sqrt(np.mean(residuals**2, axis=0)).ravel() if scale is None else scale
    structure = np.kron(correlation, np.ones((m, m)) if shared else np.eye(m))
    return structure * np.outer(scales, scales)


def redraw(
    simulator: Simulator,
    starts: np.ndarray,
    plans: np.ndarray,
    covariance: np.ndarray,
    generator: np.random.Generator,
) -> np.ndarray:
    """Add one draw of noise to each plan (rows, H, m), and play it open-loop from its start."""
    noise = generator.multivariate_normal(
        np.zeros(len(covariance)), covariance, len(plans), check_valid="ignore", method="eigh"
    )
    states = starts.copy()  # A simulator may work in place.
    for actions in np.swapaxes(plans + noise.reshape(plans.shape), 0, 1):
        states = np.asarray(simulator(states, np.ascontiguousarray(actions)), dtype=np.float64)
        if states.shape != starts.shape:
            raise InputError(
                f"the simulator returned shape {states.shape} for states of shape {starts.shape}"
            )
        if not np.isfinite(states).all():
            raise InputError("the simulator returned a state that is not finite")
    return states

"""The least gain error that an unbiased estimator can reach on the LQG task.

The dynamics are deterministic and the noise starts at rest, so under the right parameters the
residuals `a - K s`, passed through the inverse noise filter, are the draws `u` themselves. The
Fisher information of an episode is then `E[Jᵀ J]`, where `J` holds the derivatives of those draws.
Each column of `J` is linear in the first state and the draws, so the expectation is exact for any
length. Nothing needs the inverse filter to decay, which it does not for a moving sum.

The noise's scale and an intercept are orthogonal to the gain, so not knowing them costs nothing.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from steadyhand.errors import InputError
from steadyhand.simulation.noise import Noise
from steadyhand.tasks.lqg import EPISODE_STEPS, A, B, true_gain


def has_bound(noise: Noise) -> bool:
    """Whether the noise is Gaussian ARMA from rest, on the actions alone, with a usable inverse.

    Where the inverse grows exponentially so does the information, and the bound is next to zero.
    """
    plain = noise.degrees_of_freedom is None and not noise.hold and not any(noise.push)
    plain &= not noise.stationary
    return plain and noise.ma[0] != 0 and bool((np.abs(np.roots(noise.ma)) < 1 + 1e-6).all())


def gain_error_bound(
    noise: Noise, episodes: int, steps: int = EPISODE_STEPS, *, noise_known: bool = False
) -> float:
    """The Cramér-Rao bound on the root mean square of `gain_error`.

    The estimator knows the noise's order and that it starts at rest. It must also estimate the
    filter's weights, unless `noise_known`.
    """
    if not has_bound(noise):
        raise InputError("the Cramér-Rao bound needs invertible Gaussian ARMA noise from rest")
    of_gain, of_weights = np.split(_derivatives(noise, steps).T, [len(A)], axis=1)
    if not noise_known:
        # Only the part that no change of the weights could imitate tells of the gain.
        of_gain = of_gain - of_weights @ np.linalg.lstsq(of_weights, of_gain)[0]
    return float(np.sqrt(np.trace(np.linalg.inv(of_gain.T @ of_gain)) / episodes))


def bound_table(cases: Iterable[tuple[str, str, Mapping[str, Any], int]]) -> pd.DataFrame:
    """A row for each `(study, noise name, noise config, episodes)` that has a bound."""
    rows = []
    for study, name, config, episodes in cases:
        if "operator" not in config and has_bound(noise := Noise.from_config(config)):
            bounds = (gain_error_bound(noise, episodes, noise_known=each) for each in (False, True))
            rows.append((study, name, episodes, *bounds))
    columns = ["study", "noise", "trajectories", "bound", "bound_noise_known"]
    return pd.DataFrame(rows, columns=columns)


def _derivatives(noise: Noise, steps: int) -> np.ndarray:
    """A row for each gain, MA weight and AR weight: `∂u_t`'s coefficients on `(s_0, u)`."""
    states = len(A)
    ma, ar = np.array(noise.ma), np.array([1.0, *np.negative(noise.ar)])
    closed_loop = A + B @ true_gain()
    powers = np.array([np.linalg.matrix_power(closed_loop, step) for step in range(steps)])
    impulse = np.eye(steps)[0]
    # Filters commute, so whitening the state's response to the noise leaves its response to a draw.
    from_draws = np.vstack([np.zeros(states), (powers @ B)[:-1, :, 0]]).T
    from_start = lfilter(ar, ma, powers, axis=0).transpose(1, 0, 2).reshape(states, -1)
    of_weights = [
        lfilter(np.eye(lag + 1)[lag], polynomial, impulse)
        for polynomial in (ma, ar)
        for lag in range(1, len(polynomial))
    ]
    # The response at lag k occurs at each of the steps - k steps that have so long a past.
    responses = np.vstack([from_draws, *of_weights]) * np.sqrt(steps - np.arange(steps))
    return np.hstack([np.pad(from_start, ((0, len(of_weights)), (0, 0))), responses])

"""Two-stage least squares, with the state `horizon` steps back as the instrument.

`comparison/instrument.py` holds the estimator, because the default method weighs it too.
"""

from collections.abc import Sequence
from typing import Literal

from steadyhand.comparison.instrument import fit_instrument
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    horizon: int | Literal["auto"] = 1,  # Steps after which the noise has forgotten.
    model: str = "linear",
) -> list[Policy]:
    """The estimate is in closed form, so the seeds change nothing."""
    if model != "linear":
        raise InputError(f"two_stage fits only model='linear', not {model!r}")
    lag = None if horizon == "auto" else int(horizon)
    return [fit_instrument(demos, lag) for demos in datasets]

"""Cloning with everything that `whitened_bc` has except its model of the noise's memory.

It minimises `½ tr(C⁻¹ RᵀR) + ½ N log det C` plus a weight penalty, for residuals `R` and noise
covariance `C`, with the same networks and search. Where a direction of the actions holds almost no
noise, both methods discount the smooth misfit that is left there. So this is the control that shows
how much of a gain owes nothing to the noise's memory.
"""

from collections.abc import Sequence
from typing import Literal

from steadyhand.demonstrations import Demonstrations
from steadyhand.ensemble.estimator import estimate
from steadyhand.ensemble.folds import Bounds
from steadyhand.policy import Policy


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # The most steps that the whole search may take.
    hidden: int | None = None,  # Units in each of two layers: 48, or 64 for wide or large data.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    return [
        estimate(
            demos, seed, white=True, model=model, steps=steps, hidden=hidden, bounds=action_bounds
        )
        for demos, seed in zip(datasets, seeds, strict=True)
    ]

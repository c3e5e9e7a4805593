"""Cloning with everything that `whitened_bc` has except its model of the operator.

It minimises `½ tr(C⁻¹ RᵀR) + ½ N log det C` plus a weight penalty, for residuals `R` and noise
covariance `C`, with the same networks and search. Where a direction of the actions holds almost no
noise, both methods lean on it. So this is the control that shows how much of a gain owes nothing
to the noise's memory.

Small, penalised networks smooth away the fine moves of a robot's task. So a log that is wide or
commands positions gets one wide network instead, if its state omits speeds or that fits better.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.cloning.clone import Clone
from steadyhand.cloning.wide import DESIGN, WideClone
from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.surprises import MOMENTUM
from steadyhand.policy import Policy
from steadyhand.stats.episodes import shuffled_order
from steadyhand.stats.scaling import Units
from steadyhand.training.loop import one_thread

WIDE_COLUMNS = 32  # Of states and actions together.
EXACT_ENOUGH = 1e-6  # Of an action's variance, so that rounding cannot decide.
MANY_ROWS = 10_000  # Enough for a wide network to pay on position targets.


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # The most steps that the whole search may take.
    hidden: int | None = None,  # Units in each of two layers: 48, or 64 for wide or large data.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    settings = Settings(model, steps, hidden, action_bounds)
    with one_thread():
        return [clone(demos, seed, settings) for demos, seed in zip(datasets, seeds, strict=True)]


def clone(demos: Demonstrations, seed: int, settings: Settings) -> Policy:
    estimator = Estimator(demos, seed, settings, plain=True)
    if suits_a_wide_network(demos, estimator):
        ordered = demos.select(shuffled_order(demos, seed))
        wide = WideClone(ordered, seed, settings.bounds, settings.steps)
        if omits_speeds(estimator) or _fits_better(wide, estimator):
            policy = replace(wide.finish(), **estimator.limits)
            return replace(
                policy, info=estimator.report(estimator.clone) | {"model": "mlp"} | policy.info
            )
    return estimator.finish()


def suits_a_wide_network(demos: Demonstrations, estimator: Estimator) -> bool:
    if estimator.bends is None or estimator.settings.hidden:
        return False
    if demos.states.shape[1] + demos.actions.shape[1] > WIDE_COLUMNS:
        return True
    return len(demos.states) >= MANY_ROWS and bool(
        Clone(demos, estimator.seed, DESIGN).anchors.any()
    )


def omits_speeds(estimator: Estimator) -> bool:
    return estimator.record.forecast(estimator.seed).momentum > MOMENTUM


def _fits_better(wide: WideClone, estimator: Estimator) -> bool:
    """By held-out `log det C`. A mean square would hear only the direction with most noise."""
    rows = estimator.scored
    small = estimator.white.residuals(rows, estimator.settled.outputs)
    small = small / Units.standard(rows.actions).scale
    return len(wide.residuals) > 0 and _log_det(wide.residuals) < _log_det(small)


def _log_det(residuals: np.ndarray) -> float:
    variances = np.linalg.eigvalsh(residuals.T @ residuals / len(residuals))
    return float(np.log(variances + EXACT_ENOUGH).sum())

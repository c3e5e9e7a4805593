"""From demonstrations to a policy: the linear fit, then networks if they earn their place."""

from typing import Any

import numpy as np

from steadyhand.checks import whole_number
from steadyhand.demonstrations import Demonstrations
from steadyhand.ensemble.folds import FOLDS, Bounds, Folds
from steadyhand.ensemble.members import Members
from steadyhand.ensemble.search import MOST_ROUNDS, RIDGE, Search
from steadyhand.likelihood.linear import fit_linear, solve_linear
from steadyhand.likelihood.noise_model import NoiseModel
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.training.loop import one_thread
from steadyhand.training.recipe import Model, require_model

STEPS_A_ROUND = 300
PASSES_A_ROUND = 5  # Over data so large that STEPS_A_ROUND batches would make fewer.
DECISIVE = 4.0  # The held-out log likelihood by which networks must beat the linear policy.
LEAST_ROWS = 50  # Below this, held-out episodes can choose nothing.


def estimate(
    demos: Demonstrations,
    seed: int,
    *,
    white: bool,
    model: Model,
    steps: int | None,
    hidden: int | None,
    bounds: Bounds | None,
) -> Policy:
    """Maximum likelihood under white or ARMA noise, with every choice made on held-out episodes."""
    require_model(model)
    hidden = None if hidden is None else whole_number("hidden", hidden)
    with one_thread():
        data = Folds(demos, bounds, stream(seed, "folds"))
        if len(data.rows) < LEAST_ROWS or (model == "linear" and bounds is None):
            return _linear_policy(demos, data, white)

        widths = () if model == "linear" else (hidden or _width(demos),) * 2
        members = Members(data, widths, seed)
        each = max(STEPS_A_ROUND, PASSES_A_ROUND * len(data.batches))
        search = Search(members, white, -(-steps // MOST_ROUNDS) if steps else each)
        chosen = search.run()
        if _linear_score(data, chosen.noise) <= chosen.score + DECISIVE:
            return _linear_policy(demos, data, white)
        shape = f"the mean of {FOLDS} networks" if widths else "linear within its bounds"
        info = _describe(data, chosen.noise, shape, model=model, penalty=chosen.penalty)
        if search.rival:
            info["rival_noise"] = search.rival.describe(data.action_units.scale)
        info["learning_curve"] = chosen.curve
        return members.stack.policy(range(FOLDS), info=info, **data.policy_units)


def _linear_policy(demos: Demonstrations, data: Folds, white: bool) -> Policy:
    """Nothing is held out, so no episode needs to be cut."""
    rows = data.scale(demos)
    fit = fit_linear(rows.features, rows.actions, rows.steps, RIDGE, white)
    info = _describe(data, fit.noise, "linear", model="linear")
    gain, intercept = fit.coefficients[:-1].T, fit.coefficients[-1]
    return Policy.linear(gain, intercept, info=info, **data.policy_units)


def _width(demos: Demonstrations) -> int:
    small = demos.states.shape[1] + demos.actions.shape[1] <= 16 and len(demos.states) <= 30_000
    return 48 if small else 64


def _linear_score(data: Folds, noise: NoiseModel) -> float:
    """The linear policy's held-out score, under the noise that the networks are scored by."""
    rows = data.scored
    outputs = np.empty_like(rows.actions)
    for fold in range(FOLDS):
        held = rows.folds == fold
        seen = rows[~held]
        coefficients = solve_linear(seen.features, seen.actions, seen.steps, noise, RIDGE)
        outputs[held] = rows[held].features @ coefficients
    residuals = rows.actions - np.clip(outputs, data.low, data.high)
    return noise.loss(residuals, rows.steps)


def _describe(data: Folds, noise: NoiseModel, shape: str, **choices: Any) -> dict[str, Any]:
    found = noise.describe(data.action_units.scale)
    return {"summary": f"The policy is {shape}.", "noise": found, **choices}

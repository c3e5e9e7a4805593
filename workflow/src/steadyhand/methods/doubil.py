"""DoubIL (Swamy et al. 2022): cut the noise's path to the state by redrawing it in a simulator.

Stage 1 clones the H actions that follow a state. Playing them from `s_{t-H}`, with fresh noise,
gives states `s̃_t` that owe nothing to the noise in `a_t`. Stage 2 then minimises
`E[a_t − π(s̃_t) | s_{t-H}]²`.
"""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal

import numpy as np
import torch

from steadyhand.arrays import Bounds
from steadyhand.checks import require_flag, require_non_negative
from steadyhand.comparison.instrument import horizon_for
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.methods import bc
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.simulator import Simulator
from steadyhand.training.actor import Actor
from steadyhand.training.batches import BLOCK, batches, draws, lagged_rows
from steadyhand.training.horizons import fit_by_horizon
from steadyhand.training.loop import one_thread, train
from steadyhand.training.loss import Loss
from steadyhand.training.optimisers import Adam
from steadyhand.training.recipe import Recipe, choose
from steadyhand.training.redraws import noise_covariance, redraw

logger = logging.getLogger(__name__)

SAMPLES = 8  # Redrawn states in each of the two expectations.
REDRAWN_AT_ONCE = 2**16  # Rows, which bounds the memory that redrawing needs.


def double_sample_loss(
    second: torch.Tensor, first: torch.Tensor, actions: torch.Tensor
) -> torch.Tensor:
    """Eq. 52, from the policy's actions (members, samples, batch, m) on two independent sets.

    Its gradient is unbiased for half that of the squared expectation. Squaring one set's mean
    would add the set's variance, and so shrink the policy.
    """
    return ((actions - first.mean(1)).detach() * (actions - second.mean(1))).mean((1, 2))


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    simulator: Simulator,
    horizon: int | Literal["auto"] = 1,  # H: the steps after which the noise has forgotten.
    noise_scale: float | None = None,  # Of the fresh noise; by default, of stage 1's residuals.
    shared_noise: bool = False,  # One draw for all action columns.
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # In each stage: 50,000; linear: 3,000.
    batch_size: int | None = None,  # 128; linear: 512.
    learning_rate: float | None = None,  # 3e-4; linear: 0.03, falling to zero.
    weight_decay: float | None = None,  # 1e-3; linear: none.
    hidden: int = 64,  # Units in each of the two ReLU layers.
    standardise: bool = False,  # Train on states and actions of zero mean and unit variance.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    arguments = dict(locals())
    if horizon == "auto":
        return fit_by_horizon(fit, [horizon_for(demos, horizon) for demos in datasets], arguments)
    recipe = choose(bc.APPENDIX, arguments)
    if not callable(simulator):
        raise InputError("simulator must be a function from (states, actions) to next states")
    require_flag("shared_noise", shared_noise)
    if noise_scale is not None:
        require_non_negative(noise_scale=noise_scale)
    datasets = [demos.unbroken() for demos in datasets]
    rows = [lagged_rows(demos, horizon) for demos in datasets]

    planners, covariances = _stage_one(datasets, seeds, recipe, horizon, noise_scale, shared_noise)

    policy = Actor(datasets, seeds, "doubil weights", recipe, action_bounds)
    targets = [actions[kept] for actions, kept in zip(policy.actions, rows, strict=True)]
    del policy.states, policy.actions  # The redrawn states need the room.
    n, m = policy.widths[0], policy.widths[-1]
    offsets = np.cumsum([0, *map(len, rows)])
    redrawn = np.empty((offsets[-1], 2 * SAMPLES, n), np.float32)
    with one_thread():
        for k, own in enumerate(np.split(redrawn, offsets[1:-1])):
            generator = stream(seeds[k], "doubil redraws")
            for first in range(0, len(own), REDRAWN_AT_ONCE):
                block = slice(first, first + REDRAWN_AT_ONCE)
                starts = datasets[k].states[rows[k][block] - horizon]
                plans = planners[k](starts).reshape(-1, horizon, m)
                for sample in range(2 * SAMPLES):
                    ends = redraw(simulator, starts, plans, covariances[k], generator)
                    own[block, sample] = policy.state_units[k](ends)
            progress = k + 1, len(seeds)
            logger.info("doubil: redrew data set %d of %d", *progress, extra={"progress": progress})

    optimiser = Adam(policy, recipe.learning_rate, weight_decay=recipe.weight_decay)
    places = np.split(np.arange(offsets[-1]) * 2 * SAMPLES, offsets[1:-1])  # Of each first draw.
    data = batches(seeds, "doubil batches", recipe.batch_size, places, targets)
    orders = np.tile(np.arange(2 * SAMPLES), (BLOCK, 1))
    splits = draws(seeds, "doubil splits", lambda _, generator: generator.permuted(orders, axis=1))
    loss = Loss(double_sample_loss)
    by_sample = len(seeds), SAMPLES, recipe.batch_size, m

    def step(number: int) -> np.ndarray:
        place, actions = next(data)
        halves = next(splits).reshape(-1, 2, SAMPLES, 1).swapaxes(0, 1)
        sets = (
            redrawn.reshape(-1, n)
            .take(halves + place[:, None], axis=0)
            .reshape(2, len(seeds), -1, n)
        )
        first, second = policy.forward(sets[0], keep=False), policy.forward(sets[1])
        losses, slopes = loss(second.reshape(by_sample), first.reshape(by_sample), actions)
        policy.backward(slopes.reshape(second.shape))
        optimiser.step(recipe.slowing(number))
        return losses

    return policy.policies(train(step, recipe.steps, "doubil"))


def _stage_one(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    recipe: Recipe,
    horizon: int,
    noise_scale: float | None,
    shared_noise: bool,
) -> tuple[list[Policy], list[np.ndarray]]:
    """The planners, and the covariance of the noise that each leaves."""
    windows = [_windows(demos, horizon) for demos in datasets]
    # They are not clamped: they predict logged actions, whose noise the bounds do not hold.
    planners, covariances = bc.fit(windows, seeds, **asdict(recipe)), []
    with one_thread():
        for planner, window in zip(planners, windows, strict=True):
            residuals = window.actions - planner(window.states)
            by_step = residuals.reshape(len(residuals), horizon, -1)
            covariances.append(noise_covariance(by_step, noise_scale, shared_noise))
    return planners, covariances


def _windows(demos: Demonstrations, horizon: int) -> Demonstrations:
    """Each state beside the H actions that start there. For H = 1, the same rows as `demos`."""
    starts = demos.rows_with_history(horizon - 1) - (horizon - 1)
    actions = demos.actions[starts[:, None] + np.arange(horizon)].reshape(len(starts), -1)
    return Demonstrations.from_episodes([(demos.states[starts], actions)])

"""DML-IL (Shao et al., arXiv 2502.07656): solve `E[a_t − π(h_t) | h_{t-H}] = 0` for a history `h`.

Stage 1 learns the law of `h_t` given `h_{t-H}` with mixture networks, each blind to one fold of the
rows. Stage 2 regresses the logged action on draws from the network that never saw the row. The
defaults are those of the authors' code. It takes one draw, which minimises only an upper bound and
shrinks the policy; more `draws` come closer to the objective.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.checks import whole_number
from steadyhand.comparison.instrument import horizon_for
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.inputs import network_inputs
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.stats.scaling import Units
from steadyhand.training.actor import Actor
from steadyhand.training.batches import batches, lagged_rows
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.loop import train
from steadyhand.training.mixture import Mixture
from steadyhand.training.optimisers import AdamW
from steadyhand.training.recipe import Recipe, choose

PUBLISHED = Recipe(1e-4, batch_size=64, hidden=256, weight_decay=0.01, standardise=True)
EPOCHS = 150
COMPONENTS = 5
DRAWS = {"mlp": 1, "linear": 16}


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    horizon: int | Literal["auto"] = 1,  # H: the steps after which the noise has forgotten.
    history: int = 1,  # States that the policy reads.
    folds: int = 10,
    draws: int | None = None,  # Over which stage 2 averages the policy: 1; linear: 16.
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # In each stage: 150 epochs; linear: 3,000.
    batch_size: int | None = None,  # 64; linear: 512.
    learning_rate: float | None = None,  # 1e-4; linear: 0.03, falling to zero.
    weight_decay: float | None = None,  # 0.01, decoupled; linear: none.
    hidden: int = 256,  # Units in each of the two ReLU layers.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    recipe = choose(PUBLISHED, locals())
    history, folds = whole_number("history", history), whole_number("folds", folds, least=2)
    draws = DRAWS[model] if draws is None else whole_number("draws", draws)
    policies = []
    for logged, seed in zip(datasets, seeds, strict=True):
        demos = logged.unbroken()
        lag = horizon_for(demos, horizon)
        rows = lagged_rows(demos, lag)
        if len(rows) < folds:
            raise InputError(f"dml_il needs a row for each of {folds} folds, and has {len(rows)}")
        if steps is None and model == "mlp":
            recipe = replace(recipe, steps=EPOCHS * -(-len(rows) // recipe.batch_size))
        windows = Demonstrations.from_episodes([(network_inputs(demos, history), demos.actions)])
        law = _Law(windows.states[rows - lag], windows.states[rows], demos.states.shape[1], lag)
        law.learn(recipe, folds, seed)
        actor = Actor([windows], [seed], "dml_il weights", recipe, action_bounds)
        policy = _regress(actor, law, actor.actions[0][rows], recipe, draws, seed)
        policies.append(replace(policy, history=history, info=policy.info | {"horizon": lag}))
    return policies


class _Law:
    """Of the later windows of states given the earlier. What they share is copied, not drawn."""

    def __init__(self, earlier: np.ndarray, later: np.ndarray, columns: int, lag: int) -> None:
        self._known = earlier[:, lag * columns :]
        new = later[:, self._known.shape[1] :]
        self._base = np.tile(earlier[:, -columns:], new.shape[1] // columns)
        self._moves = Units.standard(new - self._base)
        self._inputs, self._targets = (
            Units.standard(earlier)(earlier),
            self._moves(new - self._base),
        )

    def learn(self, recipe: Recipe, folds: int, seed: int) -> None:
        inputs, targets = self._inputs, self._targets
        fold = stream(seed, "dml_il folds").permutation(len(inputs)) % folds
        size = COMPONENTS * (1 + 2 * targets.shape[1])
        rngs = [stream(seed, "dml_il mixture", k) for k in range(folds)]
        networks = Stack(recipe.widths(inputs.shape[1], size), rngs)
        optimiser = AdamW(networks, recipe.learning_rate, recipe.weight_decay)
        seen = [np.flatnonzero(fold != k) for k in range(folds)]
        seeds = [int(rng.integers(2**31)) for rng in rngs]
        data = batches(seeds, "dml_il mixture batches", recipe.batch_size, seen)

        def step(number: int) -> np.ndarray:
            (rows,) = next(data)
            losses, slopes = Mixture(networks.forward(inputs[rows]), COMPONENTS).loss(targets[rows])
            networks.backward(slopes / recipe.batch_size)
            optimiser.step(recipe.slowing(number))
            return losses.mean(1)

        train(step, recipe.steps, "dml_il, stage 1")
        self._outputs = np.empty((len(inputs), size), np.float32)
        for k in range(folds):
            self._outputs[fold == k] = networks.policy([k])(inputs[fold == k])

    def draw(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        moves = Mixture(self._outputs[rows], COMPONENTS).draw(rng)
        new = self._base[rows] + self._moves.undo(moves)
        return np.hstack([self._known[rows], new])


def _regress(
    actor: Actor, law: _Law, actions: np.ndarray, recipe: Recipe, draws: int, seed: int
) -> Policy:
    optimiser = AdamW(actor, recipe.learning_rate, recipe.weight_decay)
    rng = stream(seed, "dml_il draws")

    def step(number: int) -> np.ndarray:
        rows = rng.integers(len(actions), size=recipe.batch_size)
        windows = actor.state_units[0](law.draw(np.tile(rows, draws), rng))
        errors = actor.forward(windows[None]).reshape(draws, len(rows), -1).mean(0) - actions[rows]
        actor.backward(np.tile(2 * errors / (errors.size * draws), (1, draws, 1)))
        optimiser.step(recipe.slowing(number))
        return np.mean(errors**2)[None]

    return actor.policies(train(step, recipe.steps, "dml_il, stage 2"))[0]

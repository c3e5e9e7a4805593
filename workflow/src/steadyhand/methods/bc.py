"""Behavioural cloning: minimise `(a_t − π(s_t))²`.

Under noise that is correlated over time it learns `π_E(s) + E[ε|s]`, however much data there is
(Swamy et al. 2022, Lemma 3).
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch

from steadyhand.arrays import Bounds
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.training.actor import Actor
from steadyhand.training.batches import batches
from steadyhand.training.loop import train
from steadyhand.training.loss import Loss
from steadyhand.training.optimisers import Adam
from steadyhand.training.recipe import Recipe, choose

APPENDIX = Recipe(learning_rate=3e-4)


def squared_error(outputs: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
    """One loss a member, from arguments of shape (members, batch, m)."""
    return ((outputs - actions) ** 2).mean((1, 2))


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # 50,000; linear: 3,000.
    batch_size: int | None = None,  # 128; linear: 512.
    learning_rate: float | None = None,  # 3e-4; linear: 0.03, falling to zero.
    weight_decay: float | None = None,  # 1e-3; linear: none.
    hidden: int = 64,  # Units in each of the two ReLU layers.
    standardise: bool = False,  # Train on states and actions of zero mean and unit variance.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    recipe = choose(APPENDIX, locals())
    datasets = [demos.unbroken() for demos in datasets]
    policy = Actor(datasets, seeds, "bc weights", recipe, action_bounds)
    optimiser = Adam(policy, recipe.learning_rate, weight_decay=recipe.weight_decay)
    data = batches(seeds, "bc batches", recipe.batch_size, policy.states, policy.actions)
    loss = Loss(squared_error)

    def step(number: int) -> np.ndarray:
        states, actions = next(data)
        losses, slopes = loss(policy.forward(states), actions)
        policy.backward(slopes)
        optimiser.step(recipe.slowing(number))
        return losses

    return policy.policies(train(step, recipe.steps, "bc"))

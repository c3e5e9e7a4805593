"""ResiduIL (Swamy et al. 2022): leave no residual that an earlier state can predict.

With `r = a_t − π(s_t)`, the policy and a critic `f` play `min_π max_f E[2·r·f(s_{t-H}) − f²]`.
The best critic is `E[r | s_{t-H}]`, so the policy minimises that expectation's square.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch

from steadyhand.arrays import Bounds
from steadyhand.checks import require_non_negative
from steadyhand.comparison.instrument import horizon_for
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.training.actor import Actor
from steadyhand.training.batches import batches, lagged_rows
from steadyhand.training.horizons import fit_by_horizon
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.loop import train
from steadyhand.training.loss import Loss
from steadyhand.training.optimisers import OptimisticAdam
from steadyhand.training.recipe import Recipe, choose

APPENDIX = Recipe(learning_rate=5e-5)
# The appendix's penalties steady a network but bias the answer, and its betas keep little more
# than a gradient's sign. A linear game converges without them.
CLONING_WEIGHT = {"mlp": 0.05, "linear": 0.0}
CRITIC_PENALTY = {"mlp": 1e-3, "linear": 0.0}
BETAS = {"mlp": (0.0, 0.01), "linear": (0.0, 0.9999)}


def policy_loss(
    outputs: torch.Tensor, actions: torch.Tensor, f: torch.Tensor, cloning_weight: float
) -> torch.Tensor:
    """One loss a member, from arguments of shape (members, batch, m)."""
    r = actions - outputs
    return (r * (2 * f + cloning_weight * r)).mean((1, 2))


def critic_loss(f: torch.Tensor, r: torch.Tensor, penalty: float) -> torch.Tensor:
    """The payoff negated, plus a penalty on the Euclidean norm of the whole batch of outputs."""
    squares = f**2
    norm = (squares.sum((1, 2)) + 1e-30).sqrt()  # At exactly zero, a root has no gradient.
    return (squares - 2 * r * f).mean((1, 2)) + penalty * norm


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    horizon: int | Literal["auto"] = 1,  # H: the steps after which the noise has forgotten.
    cloning_weight: float | None = None,  # 0.05; linear: none.
    critic_penalty: float | None = None,  # 1e-3; linear: none.
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # 50,000; linear: 3,000.
    batch_size: int | None = None,  # 128; linear: 512.
    learning_rate: float | None = None,  # 5e-5; linear: 0.03, falling to zero.
    weight_decay: float | None = None,  # 1e-3, not on biases; linear: none.
    hidden: int = 64,  # Units in each of the two ReLU layers.
    standardise: bool = False,  # Train on states and actions of zero mean and unit variance.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    arguments = dict(locals())
    if horizon == "auto":
        return fit_by_horizon(fit, [horizon_for(demos, horizon) for demos in datasets], arguments)
    recipe = choose(APPENDIX, arguments)
    cloning = CLONING_WEIGHT[model] if cloning_weight is None else cloning_weight
    penalty = CRITIC_PENALTY[model] if critic_penalty is None else critic_penalty
    require_non_negative(cloning_weight=cloning, critic_penalty=penalty)

    datasets = [demos.unbroken() for demos in datasets]
    rows = [lagged_rows(demos, horizon) for demos in datasets]
    policy = Actor(datasets, seeds, "residuil weights", recipe, action_bounds)
    critic = Stack(policy.widths, [stream(seed, "residuil critic") for seed in seeds])
    policy_optimiser, critic_optimiser = (
        OptimisticAdam(
            player, recipe.learning_rate, BETAS[model], recipe.weight_decay, decay_biases=False
        )
        for player in (policy, critic)
    )
    data = batches(
        seeds,
        "residuil batches",
        recipe.batch_size,
        [states[kept - horizon] for states, kept in zip(policy.states, rows, strict=True)],
        [states[kept] for states, kept in zip(policy.states, rows, strict=True)],
        [actions[kept] for actions, kept in zip(policy.actions, rows, strict=True)],
    )
    policy_objective = Loss(policy_loss, cloning_weight=cloning)
    critic_objective = Loss(critic_loss, penalty=penalty)

    def step(number: int) -> np.ndarray:
        earlier, states, actions = next(data)
        f = critic.forward(earlier)  # Serves both moves: the critic does not change between them.
        losses, slopes = policy_objective(policy.forward(states), actions, f)
        policy.backward(slopes)
        policy_optimiser.step(recipe.slowing(number))

        _, slopes = critic_objective(f, actions - policy.forward(states, keep=False))
        critic.backward(slopes)
        critic_optimiser.step(recipe.slowing(number))
        return losses

    return policy.policies(train(step, recipe.steps, "residuil"))

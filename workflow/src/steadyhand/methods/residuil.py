"""ResiduIL (Swamy et al. 2022): leave no residual that an earlier state can predict.

With `r = a_t − π(s_t)`, the policy and a critic `f` play `min_π max_f E[2·r·f(s_{t-H}) − f²]`.
The best critic is `E[r | s_{t-H}]`, so the policy minimises that expectation's square.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.training.actor import Actor, Bounds
from steadyhand.training.batches import batches, lagged_rows
from steadyhand.training.network import Network, train
from steadyhand.training.optimisers import OptimisticAdam
from steadyhand.training.recipe import Recipe, choose, require_non_negative

APPENDIX = Recipe(learning_rate=5e-5)
# The appendix's penalties steady a network but bias the answer, and its betas keep little more
# than a gradient's sign. A linear game converges without them.
CLONING_WEIGHT = {"mlp": 0.05, "linear": 0.0}
CRITIC_PENALTY = {"mlp": 1e-3, "linear": 0.0}
BETAS = {"mlp": (0.0, 0.01), "linear": (0.0, 0.99)}


def policy_loss(r: torch.Tensor, f: torch.Tensor, cloning_weight: float) -> torch.Tensor:
    """The mean of `2·r·f + cloning_weight·r²`, for arguments of shape (members, batch, m)."""
    return (r * torch.add(f + f, r, alpha=cloning_weight)).mean((1, 2))


def critic_loss(r: torch.Tensor, f: torch.Tensor, penalty: float) -> torch.Tensor:
    """The mean of `f² − 2·r·f`, plus `penalty` times the norm of the whole batch of `f`."""
    payoff = (f * torch.sub(f, r, alpha=2)).mean((1, 2))
    return torch.add(payoff, torch.linalg.vector_norm(f, dim=(1, 2)), alpha=penalty)


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    horizon: int = 1,  # H: the steps after which the noise has forgotten.
    cloning_weight: float | None = None,  # 0.05; linear: none.
    critic_penalty: float | None = None,  # 1e-3; linear: none.
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # 50,000; linear: 3,000.
    batch_size: int = 128,
    learning_rate: float | None = None,  # 5e-5; linear: 0.05, falling to zero.
    weight_decay: float | None = None,  # 1e-3, not on biases; linear: none.
    hidden: int = 64,  # Units in each of the two ReLU layers.
    standardise: bool = False,  # Train on states and actions of zero mean and unit variance.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    recipe = choose(
        model,
        APPENDIX,
        steps=steps,
        batch_size=batch_size,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        hidden=hidden,
        standardise=standardise,
    )
    cloning = CLONING_WEIGHT[model] if cloning_weight is None else cloning_weight
    penalty = CRITIC_PENALTY[model] if critic_penalty is None else critic_penalty
    require_non_negative(cloning_weight=cloning, critic_penalty=penalty)

    rows = [lagged_rows(demos, horizon) for demos in datasets]
    policy = Actor(datasets, seeds, "residuil weights", recipe, action_bounds)
    critic = Network(policy.widths, [stream(seed, "residuil critic") for seed in seeds])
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

    def step(number: int) -> np.ndarray:
        earlier, states, logged = next(data)
        actions = torch.from_numpy(logged)
        f = critic(earlier)  # Serves both moves: the critic does not change between them.
        losses = policy.differentiate(policy_loss(actions - policy(states), f.detach(), cloning))
        policy_optimiser.step(recipe.slowing(number))
        critic.differentiate(critic_loss(actions - policy(states, gradient=False), f, penalty))
        critic_optimiser.step(recipe.slowing(number))
        return losses

    return policy.policies(train(step, recipe.steps, "residuil"))

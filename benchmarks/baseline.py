"""The paper's methods as one would write them in plain torch: one `nn.Module` at a time.

The plain style is a careful user's: data held as tensors, torch's fused Adam, one forward pass for
each set of DoubIL's draws and no graph where none is needed. With `authors`, the loops have the
shape of the paper's own code: NumPy batches, default Adam and one forward pass for each draw.
The tests hold steadyhand's updates equal to these.
"""

import numpy as np
import torch
from torch import nn

BATCH, SAMPLES, DECAY = 128, 8, 1e-3


def mlp(inputs, outputs, hidden):
    return nn.Sequential(
        nn.Linear(inputs, hidden),
        nn.ReLU(),
        nn.Linear(hidden, hidden),
        nn.ReLU(),
        nn.Linear(hidden, outputs),
    )


class OptimisticAdam(torch.optim.Optimizer):
    def __init__(self, network, lr=5e-5, betas=(0.0, 0.01)):
        weights = [each for each in network.parameters() if each.ndim > 1]
        biases = [each for each in network.parameters() if each.ndim == 1]
        groups = [{"params": weights, "decay": DECAY}, {"params": biases, "decay": 0.0}]
        super().__init__(groups, {"lr": lr, "betas": betas})
        self.steps = 0

    @torch.no_grad()
    def step(self):
        self.steps += 1
        for group in self.param_groups:
            rate, (first, second) = group["lr"], group["betas"]
            for parameter in group["params"]:
                if not (state := self.state[parameter]):
                    state.update(
                        {k: torch.zeros_like(parameter) for k in ("mean", "square", "last")}
                    )
                gradient = parameter.grad.add(parameter, alpha=group["decay"])
                state["mean"].lerp_(gradient, 1 - first)
                state["square"].mul_(second).addcmul_(gradient, gradient, value=1 - second)
                spread = state["square"].div(1 - second**self.steps).sqrt_().add_(1e-8)
                direction = state["mean"].div(1 - first**self.steps).div_(spread)
                parameter.add_(direction, alpha=-2 * rate).add_(state["last"], alpha=rate)
                state["last"] = direction


def batches(*tables, authors=False):
    arrays = [np.asarray(table, np.float32) for table in tables]
    tensors = [torch.from_numpy(array) for array in arrays]
    generator = np.random.default_rng(0)
    while True:
        if authors:
            rows = generator.choice(len(arrays[0]), BATCH)
            yield [torch.from_numpy(array[rows]) for array in arrays]
        else:
            rows = torch.randint(len(tensors[0]), (BATCH,))
            yield [tensor[rows] for tensor in tensors]


def descend(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def adam(network, authors):
    return torch.optim.Adam(network.parameters(), 3e-4, weight_decay=DECAY, fused=not authors)


def bc(policy, data, authors=False):
    """`data` gives (states, actions)."""
    optimiser = adam(policy, authors)
    for states, actions in data:
        descend(optimiser, nn.functional.mse_loss(policy(states), actions))


def doubil(policy, data, orders, authors=False):
    """Stage 2. `data` gives (redrawn states, actions), and `orders` permutations of the draws."""
    optimiser = adam(policy, authors)
    for (redrawn, actions), order in zip(data, orders, strict=False):
        if authors:
            residuals = [actions - policy(redrawn[:, draw]) for draw in order.tolist()]
            first = torch.stack(residuals[:SAMPLES]).mean(0).detach()
            second = torch.stack(residuals[SAMPLES:]).mean(0)
        else:
            with torch.no_grad():
                first = actions - policy(redrawn[:, order[:SAMPLES]]).mean(1)
            second = actions - policy(redrawn[:, order[SAMPLES:]]).mean(1)
        descend(optimiser, (first * second).mean())


def residuil(policy, critic, data, authors=False):
    """`data` gives (earlier states, states, actions)."""
    policy_optimiser, critic_optimiser = OptimisticAdam(policy), OptimisticAdam(critic)
    for earlier, states, actions in data:
        r, f = actions - policy(states), critic(earlier)
        descend(policy_optimiser, (2 * r * (f if authors else f.detach()) + 0.05 * r**2).mean())
        with torch.set_grad_enabled(authors):
            r = actions - policy(states)
        if authors:
            f = critic(earlier)
        descend(critic_optimiser, -(2 * r * f - f**2).mean() + 1e-3 * torch.linalg.norm(f))

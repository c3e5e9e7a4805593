"""Train a torch network of your own on what the operator meant: `python own_network.py LOGS`."""

import sys

import numpy as np
import torch
from torch import nn

import steadyhand as sh


class Network(nn.Module):
    """Any module will do that gives actions in the log's units. This is a line plus a curve."""

    def __init__(self, demos: sh.Demonstrations, hidden: int = 32) -> None:
        super().__init__()
        n, m = demos.states.shape[1], demos.actions.shape[1]
        self.line = nn.Linear(n, m)
        self.curve = nn.Sequential(nn.Linear(n, hidden), nn.Tanh(), nn.Linear(hidden, m))
        for name, values in (("state", demos.states), ("action", demos.actions)):
            self.register_buffer(f"{name}_mean", torch.tensor(values.mean(0)).float())
            self.register_buffer(f"{name}_std", torch.tensor(values.std(0) + 1e-6).float())

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        scaled = (states - self.state_mean) / self.state_std
        return self.action_mean + self.action_std * (self.line(scaled) + self.curve(scaled))


def train(
    demos: sh.Demonstrations, policy: sh.Policy, steps: int = 400, device: str = "cpu"
) -> Network:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network, loss = Network(demos).to(device), sh.operator_loss(policy)
    penalised = {"params": network.curve.parameters(), "weight_decay": 0.01}
    optimiser = torch.optim.Adam([{"params": network.line.parameters()}, penalised], lr=0.03)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        batch = demos.select(rng.permutation(len(demos))[:16])  # Whole episodes, never rows.
        states = torch.tensor(batch.states, dtype=torch.float32, device=device)
        optimiser.zero_grad()
        loss(network(states), batch).backward()
        optimiser.step()
        schedule.step()
    return network


if __name__ == "__main__":
    demos = sh.read(sys.argv[1])
    policy = sh.fit(demos)
    actions = train(demos, policy)(torch.tensor(demos.states).float()).detach().numpy()
    print(
        "RMS distance from the built-in policy:",
        np.mean((actions - policy(demos.states)) ** 2) ** 0.5,
    )

"""Running a policy on a task under noise.

An episode's start and noise derive from `(seed, purpose, episode number)` alone. So a larger set
begins with the smaller one, every policy meets the same luck, and purposes never share a stream.
"""

from types import ModuleType

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.seeds import derive_seed, stream
from steadyhand.simulation.fleet import EnvFleet, Fleet
from steadyhand.simulation.lockstep import Rollouts, run_episodes
from steadyhand.simulation.noise import Noise


def demonstrate(
    task: ModuleType, expert: Policy, noise: Noise | None, episodes: int, seed: int
) -> Demonstrations:
    """Confounded training data: the logged action is the expert's plus the noise, unclipped."""
    return roll_out(task, expert, noise, episodes, seed, purpose="train").episodes


def roll_out(
    task: ModuleType,
    policy: Policy,
    noise: Noise | None,
    episodes: int,
    seed: int,
    purpose: str = "test",
) -> Rollouts:
    """Episodes of `policy` and their returns. With `noise=None` they are clean."""
    if episodes < 1:
        raise InputError(f"episodes must be at least 1, not {episodes}")
    fleet = make_fleet(task)
    steps = task.EPISODE_STEPS
    starts = [derive_seed(seed, purpose, episode, "start") for episode in range(episodes)]
    if noise is None:
        return run_episodes(fleet, policy, starts, steps)

    if len(noise.push) not in (0, policy.state_size):
        raise InputError(f"noise: push needs one number for each of {policy.state_size} states")
    streams = (stream(seed, purpose, episode, "noise") for episode in range(episodes))
    samples = (noise.sample_with_pushes(rng, steps, policy.action_size) for rng in streams)
    added, pushes = map(np.array, zip(*samples, strict=True))
    return run_episodes(fleet, policy, starts, steps, added, pushes if noise.push else None)


def make_fleet(task: ModuleType) -> Fleet:
    return task.make_fleet() if hasattr(task, "make_fleet") else EnvFleet(task.make_env)

"""Running a policy on a task under noise.

An episode's start and noise derive from `(seed, purpose, episode number)` alone. So a larger set
begins with the smaller one, every policy meets the same luck, and purposes never share a stream.
"""

from types import ModuleType

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.seeds import derive_seed
from steadyhand.simulation.fleet import EnvFleet, Fleet
from steadyhand.simulation.hands import Hands
from steadyhand.simulation.lockstep import Rollouts, run_episodes
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.world import World


def demonstrate(
    task: ModuleType, expert: Policy, noise: Noise | World | None, episodes: int, seed: int
) -> Demonstrations:
    """Confounded training data: the logged action is the expert's plus the noise."""
    return roll_out(task, expert, noise, episodes, seed, purpose="train").episodes


def roll_out(
    task: ModuleType,
    policy: Policy,
    noise: Noise | World | None,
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
    hands = Hands(World.of(noise), policy, episodes, steps, seed, purpose)
    return run_episodes(fleet, policy, starts, steps, hands)


def make_fleet(task: ModuleType) -> Fleet:
    return task.make_fleet() if hasattr(task, "make_fleet") else EnvFleet(task.make_env)

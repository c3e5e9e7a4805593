"""Test sets: states that the expert visits, labelled with what it meant to do."""

from dataclasses import replace
from types import ModuleType

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out
from steadyhand.simulation.world import World


def label_test_states(
    task: ModuleType, expert: Policy, noise: Noise | World | None, episodes: int, seed: int
) -> Demonstrations:
    """True states visited under `noise` (None: clean), each with the expert's noise-free action."""
    world = World.of(noise).truly_logged
    visited = roll_out(task, expert, world, episodes, seed).episodes
    return replace(visited, actions=world.within_stops(expert).along(visited))

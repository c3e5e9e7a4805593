"""Test sets: states that the expert visits, labelled with what it meant to do."""

from dataclasses import replace
from types import ModuleType

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out


def label_test_states(
    task: ModuleType, expert: Policy, noise: Noise | None, episodes: int, seed: int
) -> Demonstrations:
    """States visited under `noise` (None: clean), each with the expert's noise-free action."""
    visited = roll_out(task, expert, noise, episodes, seed).episodes
    return replace(visited, actions=expert.along(visited))

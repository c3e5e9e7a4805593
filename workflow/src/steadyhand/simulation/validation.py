"""Choosing among policies on episodes that neither training nor any score has seen."""

from collections.abc import Mapping
from types import ModuleType

import numpy as np

from steadyhand.policy import Policy
from steadyhand.simulation.rollouts import roll_out
from steadyhand.simulation.world import World


def validation_returns(
    task: ModuleType, policies: Mapping[str, Policy], world: World, episodes: int, seed: int
) -> dict[str, float]:
    """Each policy's mean return on the same clean episodes. One that diverges gets minus infinity.

    The error against logged actions would favour the most confounded policy, and the error
    against the expert's true actions needs what no learner has.
    """
    means = {}
    for name, policy in policies.items():
        deployed = world.within_stops(policy)
        mean = roll_out(task, deployed, world.calm, episodes, seed, "validation").returns.mean()
        means[name] = -np.inf if np.isnan(mean) else float(mean)
    return means

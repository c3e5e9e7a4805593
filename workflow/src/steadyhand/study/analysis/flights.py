"""Lander flights as tables, for the figures that show them."""

from collections.abc import Mapping
from types import ModuleType

import numpy as np
import pandas as pd

from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out
from steadyhand.simulation.world import World

STATE_COLUMNS = ["x", "y", "vx", "vy", "angle", "spin"]
ACTION_COLUMNS = ["main_engine", "side_engine"]


def fly(
    task: ModuleType, policies: Mapping[str, Policy], noise: Noise | World, episodes: int, seed: int
) -> pd.DataFrame:
    """Every step of every policy. Episodes with one number share their start and their noise."""
    tables = []
    for method, policy in policies.items():
        rollouts = roll_out(task, policy, noise, episodes, seed, purpose="flights")
        flown = rollouts.episodes
        columns = {
            "method": method,
            "episode": flown.episode_of_row,
            "step": flown.step_of_row,
            **dict(zip(STATE_COLUMNS, flown.states.T, strict=True)),
            **dict(zip(ACTION_COLUMNS, flown.actions.T, strict=True)),
            "return": rollouts.returns[flown.episode_of_row],
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def estimate_confounding(flights: pd.DataFrame, bc: Policy, residuil: Policy) -> pd.DataFrame:
    """The expert's paths with `‖π_bc(s) − π_residuil(s)‖`, the paper's estimate of `‖E[ε|s]‖`."""
    paths = flights[flights["method"] == "expert"]
    states = paths[STATE_COLUMNS].to_numpy()
    distance = np.linalg.norm(bc(states) - residuil(states), axis=1)
    return paths[["episode", "step", "x", "y"]].assign(confounding=distance)


def typical_episode(flights: pd.DataFrame) -> pd.DataFrame:
    """The episode of the expert's median return, so that no learner's luck decides the choice."""
    returns = flights[flights["method"] == "expert"].groupby("episode")["return"].first()
    return flights[flights["episode"] == returns.sort_values().index[len(returns) // 2]]

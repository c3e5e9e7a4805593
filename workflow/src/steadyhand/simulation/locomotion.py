"""Gymnasium's MuJoCo walkers, whose state is their observation.

It holds every position and speed but the body's place on the floor, on which nothing depends. So
one engine serves any number of episodes: it is set to each in turn.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from steadyhand.errors import naming_extras


def make_walker(name: str, **settings: Any) -> gymnasium.Env:
    with naming_extras(f"the task {name}"):
        import mujoco  # noqa: F401 (Gymnasium's own message names another extra)
    return gymnasium.make(name, disable_env_checker=True, **settings)


class Walkers:
    """A fleet, and a simulator."""

    def __init__(self, env: Any) -> None:
        self._env = env.unwrapped
        self._place = np.zeros(self._env.observation_structure["skipped_qpos"])

    def reset(self, seeds: Sequence[int]) -> np.ndarray:
        self._states = np.array([self._env.reset(seed=seed)[0] for seed in seeds])
        return self._states.copy()

    def step(
        self, running: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        states, rewards, ended = self._advance(self._states[running], actions)
        self._states[running] = states
        return states, rewards, ended

    def set_states(self, running: np.ndarray, states: np.ndarray) -> None:
        self._states[running] = states

    def simulate(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self._advance(states, actions)[0]

    def _advance(self, states: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, ...]:
        env, outcomes = self._env, []
        allowed = actions.clip(env.action_space.low, env.action_space.high)
        for state, action in zip(states, allowed, strict=True):
            env.data.qacc_warmstart[:] = 0  # The solver's start would tie a row to the one before.
            env.set_state(
                np.concatenate([self._place, state[: -env.model.nv]]), state[-env.model.nv :]
            )
            outcomes.append(env.step(action)[:3])
        return tuple(map(np.array, zip(*outcomes, strict=True)))

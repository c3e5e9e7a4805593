"""Many episodes stepped together, so that one call of the policy serves them all."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from steadyhand.errors import InputError


class Fleet(Protocol):
    """`running` holds the numbers of the episodes that have not ended, one for each row."""

    def reset(self, seeds: Sequence[int]) -> np.ndarray:
        """Start one episode for each seed and return their states."""

    def step(
        self, running: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The next states, the rewards and whether each episode has ended."""

    def set_states(self, running: np.ndarray, states: np.ndarray) -> None:
        """Move the episodes to these states."""


class EnvFleet:
    """A fleet of Gymnasium environments, one for each episode."""

    def __init__(self, make_env: Callable[[], Any]) -> None:
        self._make_env = make_env
        self._envs: list[Any] = []

    def reset(self, seeds: Sequence[int]) -> np.ndarray:
        self._envs += [self._make_env() for _ in range(len(seeds) - len(self._envs))]
        starts = [self._envs[episode].reset(seed=seed)[0] for episode, seed in enumerate(seeds)]
        return np.array(starts, dtype=np.float64)

    def step(
        self, running: np.ndarray, actions: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        pairs = zip(running.tolist(), actions, strict=True)
        outcomes = [self._envs[episode].step(action) for episode, action in pairs]
        states, rewards, terminated, truncated, _ = zip(*outcomes, strict=True)
        ended = np.logical_or(terminated, truncated)
        return np.array(states, dtype=np.float64), np.array(rewards, dtype=np.float64), ended

    def set_states(self, running: np.ndarray, states: np.ndarray) -> None:
        if not hasattr(self._envs[0].unwrapped, "set_state"):
            raise InputError("noise that pushes the state needs an environment with set_state")
        for episode, state in zip(running.tolist(), states, strict=True):
            self._envs[episode].unwrapped.set_state(state)

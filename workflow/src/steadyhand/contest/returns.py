"""Returns in a Gymnasium environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from steadyhand.comparison.replay import Driver
from steadyhand.contest.entrants import calling
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError, naming_extras
from steadyhand.seeds import stream

MOST_STEPS = 10_000  # For an environment that sets no limit of its own.


def checked_environment(env: Any, demos: Demonstrations) -> Any:
    """The environment, or the one with this ID, if its spaces are as wide as the log's columns."""
    with naming_extras("An environment"):
        import gymnasium

    if isinstance(env, str):
        env = calling(f"making {env}", gymnasium.make, env)
    sizes = gymnasium.spaces.flatdim(env.observation_space), int(np.prod(env.action_space.shape))
    if sizes != (logged := (demos.states.shape[1], demos.actions.shape[1])):
        raise InputError(
            f"the environment has {sizes[0]} state and {sizes[1]} action columns, "
            f"but the logs have {logged[0]} and {logged[1]}"
        )
    return (
        env
        if env.spec and env.spec.max_episode_steps
        else gymnasium.wrappers.TimeLimit(env, MOST_STEPS)
    )


def returns(
    env: Any, drivers: Mapping[str, Driver], episodes: int, seed: int
) -> dict[str, np.ndarray]:
    """Every driver meets the same starts."""
    starts = stream(seed, "environment").integers(2**31, size=episodes).tolist()
    return {
        name: np.array([_episode(env, name, driver, start) for start in starts])
        for name, driver in drivers.items()
    }


def _episode(env: Any, name: str, driver: Driver, start: int) -> float:
    from gymnasium import spaces

    space, act, total, done = env.action_space, driver(), 0.0, False
    observation, _ = env.reset(seed=start)
    while not done:
        state = np.asarray(spaces.flatten(env.observation_space, observation), float)
        action = act(state[None]).reshape(space.shape)
        if isinstance(space, spaces.Box):
            action = action.clip(space.low, space.high)
        elif (action % 1).any() or not space.contains(action.astype(space.dtype)):
            raise InputError(f"{name} returned {action}, which is not in {space}")
        observation, reward, ended, cut_short, _ = env.step(action.astype(space.dtype)[()])
        total, done = total + float(reward), ended or cut_short
    return total

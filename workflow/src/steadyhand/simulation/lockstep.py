"""The one loop that runs a policy on a task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.fleet import Fleet


@dataclass(frozen=True)
class Rollouts:
    episodes: Demonstrations  # Actions include the noise and are not clipped.
    returns: np.ndarray  # (episodes,)


def run_episodes(
    fleet: Fleet,
    policy: Policy,
    seeds: Sequence[int],
    steps: int,
    noise: np.ndarray | None = None,
    pushes: np.ndarray | None = None,
) -> Rollouts:
    """Run one episode for each seed, for at most `steps` steps.

    `noise`, (episodes, steps, m), is added to the policy's actions. `pushes`, (episodes, steps, n),
    moves each state before the policy sees it.
    """
    states = fleet.reset(seeds)
    running = np.arange(len(seeds))
    returns = np.zeros(len(seeds))
    act, log = policy.controller(), []
    for step in range(steps):
        if pushes is not None:
            states = states + pushes[running, step]
            fleet.set_states(running, states)
        actions = act(states) if noise is None else act(states) + noise[running, step]
        log.append((running, states, actions))
        states, rewards, ended = fleet.step(running, actions)
        returns[running] += rewards
        states, running = states[~ended], running[~ended]
        act.keep(~ended)
        if running.size == 0:
            break

    episode_of_row, all_states, all_actions = map(np.concatenate, zip(*log, strict=True))
    order = np.argsort(episode_of_row, kind="stable")
    episodes = Demonstrations(all_states[order], all_actions[order], np.bincount(episode_of_row))
    return Rollouts(episodes, returns)

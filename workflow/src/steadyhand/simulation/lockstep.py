"""The one loop that runs a policy on a task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.fleet import Fleet


@dataclass(frozen=True)
class Rollouts:
    episodes: Demonstrations  # As logged: actions include the noise, before the task clips them.
    returns: np.ndarray  # (episodes,)


class PerfectHands:
    """Nothing between the policy, the plant and the log. `hands.py` has those that shake.

    `running` holds the numbers of the episodes that have not ended, one for each row.
    """

    pushes: np.ndarray | None = None  # (episodes, steps, n): moves each state before it is seen.

    def see(self, running: np.ndarray, states: np.ndarray) -> np.ndarray:
        return states

    def act(
        self, running: np.ndarray, step: int, meant: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The action for the log, and the one that the plant receives."""
        return meant, meant

    def record(self, truth: Demonstrations) -> Demonstrations:
        """The log that the sensors and the recorder make of these episodes."""
        return truth


def run_episodes(
    fleet: Fleet,
    policy: Policy,
    seeds: Sequence[int],
    steps: int,
    hands: PerfectHands | None = None,
) -> Rollouts:
    """Run one episode for each seed, for at most `steps` steps."""
    hands = hands or PerfectHands()
    states = fleet.reset(seeds)
    running = np.arange(len(seeds))
    returns = np.zeros(len(seeds))
    act, log = policy.controller(), []
    for step in range(steps):
        if hands.pushes is not None:
            states = states + hands.pushes[running, step]
            fleet.set_states(running, states)
        actions, felt = hands.act(running, step, act(hands.see(running, states)))
        log.append((running, states, actions))
        states, rewards, ended = fleet.step(running, felt)
        returns[running] += rewards
        states, running = states[~ended], running[~ended]
        act.keep(~ended)
        if running.size == 0:
            break

    episode_of_row, all_states, all_actions = map(np.concatenate, zip(*log, strict=True))
    order = np.argsort(episode_of_row, kind="stable")
    episodes = Demonstrations(all_states[order], all_actions[order], np.bincount(episode_of_row))
    return Rollouts(hands.record(episodes), returns)

"""Let a policy drive through logged episodes, and meet the same surprises as the operator did.

    ŝ[0] = s[0],    ŝ[t+1] = s[t+1] + f(ŝ[t], π(ŝ[t])) − f(s[t], a[t])

A policy that copies the operator's wobble predicts the next action well, but strays from the path.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from steadyhand.comparison.plant import Plant
from steadyhand.demonstrations import Demonstrations
from steadyhand.stats.episodes import (
    ENOUGH_EPISODES,
    count_within,
    cut_into_stretches,
    shuffled_order,
)
from steadyhand.stats.scaling import Units

Controller = Callable[[np.ndarray], np.ndarray]  # Called once a step, with a batch of states.
Driver = Callable[[], Controller]  # Starts a controller that remembers nothing.

LONGEST_BRIDGE = 3  # Lost rows in a row that a replay steps over. It starts anew after more.
FARTHEST = 5.0  # In the state's deviations. A replay that strays this far is lost, and held there.


def sample(demos: Demonstrations, rows: int, seed: int) -> Demonstrations:
    """Distinct episodes or stretches of them in a random order, with about `rows` rows at most."""
    if len(demos) < ENOUGH_EPISODES or demos.lengths.max() * ENOUGH_EPISODES > rows:
        demos = cut_into_stretches(demos)
    order = shuffled_order(demos, seed)
    return demos.select(order[: count_within(demos.lengths[order], rows)])


class Replay:
    """The observed rows of some episodes, cut into windows that are replayed side by side."""

    def __init__(self, demos: Demonstrations, plant: Plant, scale: np.ndarray | None = None):
        self.plant = plant
        self.scale = Units.standard(demos.states).scale if scale is None else scale
        self.rows = rows = demos.rows_with_history(0)
        self.episodes = demos.episode_of_row[rows]
        follows = (np.diff(self.episodes) == 0) & (
            np.diff(demos.tick_of_row[rows]) <= LONGEST_BRIDGE + 1
        )
        lengths = np.diff(np.flatnonzero(np.r_[True, ~follows]), append=len(rows))
        runs = replace(demos.regroup(rows, lengths), ticks=None, observed=None)
        self.windows = cut_into_stretches(runs)

    def paths(self, driver: Driver) -> np.ndarray:
        """The replayed state for each observed row."""
        states, size = self.windows.states, len(self.scale)
        pairs, paths = np.hstack([states, self.windows.actions]), np.empty_like(states)
        limit = FARTHEST * self.scale
        for batch in self._batches():
            act, drift, apart = driver(), self.plant.start(), np.zeros((batch.shape[1], size))
            path = []
            for rows in batch:
                logged = pairs[rows]
                path.append(logged[:, :size] + apart)
                apart = drift(logged, np.hstack([path[-1], act(path[-1])]))
                apart = np.fmax(np.fmin(apart, limit), -limit)  # NaN counts as lost too.
            fresh = np.diff(batch, axis=0, prepend=-1) > 0
            paths[batch[fresh]] = np.array(path)[fresh]
        return paths

    def errors(self, paths: np.ndarray) -> np.ndarray:
        """Each episode's RMS distance from the logged path, in the states' deviations."""
        return self.by_episode((paths - self.windows.states) / self.scale)

    def actions(self, driver: Driver) -> np.ndarray:
        """What the driver would do at each observed row, on the logged path."""
        actions = np.empty_like(self.windows.actions)
        for batch in self._batches():
            act, fresh = driver(), np.diff(batch, axis=0, prepend=-1) > 0
            actions[batch[fresh]] = np.array([act(self.windows.states[r]) for r in batch])[fresh]
        return actions

    def by_episode(self, misses: np.ndarray) -> np.ndarray:
        _, episodes = np.unique(self.episodes, return_inverse=True)
        return np.sqrt(np.bincount(episodes, (misses**2).mean(1)) / np.bincount(episodes))

    def _batches(self) -> Iterator[np.ndarray]:
        """Row numbers (steps, windows), for windows of like length. Short ones repeat a row."""
        starts, lengths = self.windows.starts, self.windows.lengths
        kinds = np.log(lengths.max() / lengths) // np.log(4)
        for kind in np.unique(kinds):
            first, count = starts[kinds == kind], lengths[kinds == kind]
            yield first + np.minimum(np.arange(count.max())[:, None], count - 1)


def with_reaction(driver: Driver, delay: int, lag: float | np.ndarray) -> Driver:
    """The driver's actions as a person carries them out: `delay` steps late, and smoothed."""

    def start() -> Controller:
        act, hand = driver(), None
        meant: deque[np.ndarray] = deque(maxlen=delay + 1)

        def react(states: np.ndarray) -> np.ndarray:
            nonlocal hand
            meant.append(act(states))
            hand = meant[0] if hand is None else lag * hand + (1 - lag) * meant[0]
            return hand

        return react

    return start

"""Choosing the rows to examine, so that time and memory stay bounded on any log."""

from hashlib import blake2b

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.stats.episodes import ENOUGH_EPISODES, STRETCH_ROWS, cut_into_stretches

MOST_STATES = 512
MOST_ACTIONS = 128
SHORTEST_EPISODE = 4
_MOST_ROWS = 50_000
_MOST_CELLS = 8_000_000
_PARTS_IN_A_SAMPLE = 40


def choose_rows(
    demos: Demonstrations, rng: np.random.Generator
) -> tuple[Demonstrations, list[str]]:
    """Episodes, or stretches of them, and notes on what was cut or left out."""
    if not isinstance(demos, Demonstrations):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    n, m = demos.states.shape[1], demos.actions.shape[1]
    if n > MOST_STATES or m > MOST_ACTIONS:
        raise InputError(
            f"the diagnosis takes at most {MOST_STATES} state and {MOST_ACTIONS} action columns, "
            f"not {n} and {m}"
        )
    notes: list[str] = []
    budget = min(_MOST_ROWS, _MOST_CELLS // (n + m))
    parts = demos = _without_copies(demos, notes)
    # One episode that holds most of the rows is as bad as having few.
    if demos.lengths.sum() ** 2 < ENOUGH_EPISODES * np.sum(demos.lengths**2):
        parts = cut_into_stretches(parts)
    if len(demos.states) > budget:
        parts = cut_into_stretches(parts, max(STRETCH_ROWS, budget // _PARTS_IN_A_SAMPLE))
    if len(parts) > len(demos):
        notes.append(f"Long episodes were cut, and the {len(parts)} parts count as episodes.")

    long_enough = np.flatnonzero(parts.lengths >= SHORTEST_EPISODE)
    if len(long_enough) == 0:
        long_enough = np.arange(len(parts))
    elif short := len(parts) - len(long_enough):
        notes.append(f"Episodes of fewer than {SHORTEST_EPISODE} rows were left out: {short}.")
    chosen = at_most(parts.lengths, long_enough, budget, rng)
    if len(chosen) < len(long_enough):
        rows = parts.lengths[chosen].sum()
        notes.append(f"A random {len(chosen)} episodes, {rows} rows, were examined.")
    return parts.select(chosen), notes


def _without_copies(demos: Demonstrations, notes: list[str]) -> Demonstrations:
    """A copied episode repeats its noise, which would then pass for a function of the state."""
    last_seen = {}
    for episode, (states, actions) in enumerate(demos):
        last_seen[blake2b(states.data).digest(), blake2b(actions.data).digest()] = episode
    if len(last_seen) == len(demos):
        return demos
    notes.append(f"Exact copies of other episodes were left out: {len(demos) - len(last_seen)}.")
    return demos.select(sorted(last_seen.values()))


def at_most(
    lengths: np.ndarray, episodes: np.ndarray, rows: int, rng: np.random.Generator
) -> np.ndarray:
    """A random choice among `episodes` that fits in `rows`, but no fewer than are enough."""
    shuffled = rng.permutation(episodes)
    count = np.searchsorted(np.cumsum(lengths[shuffled]), rows, side="right")
    return np.sort(shuffled[: max(count, ENOUGH_EPISODES)])

"""Columns of an inferred state that a policy must not see, found from their values."""

from dataclasses import replace

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.readers import names
from steadyhand.readers.selection import note_on_leak


def without_leaks(demos: Demonstrations, notes: list[str]) -> Demonstrations:
    """Adds to `notes`."""
    rows = np.flatnonzero(demos.step_of_row > 0)
    if len(rows) < 5:  # Too few to tell a copy from a coincidence.
        return demos
    states, titles = demos.states, demos.state_names
    own = [set(names.words(name)) - names.ROLE for name in titles]
    # Where an action is the next position, the position repeats the previous action too. But it
    # starts from somewhere, and tends to share the action's name.
    copies = [
        column
        for column, action in _follows(states, demos.actions, rows)
        if own[column] != set(names.words(demos.action_names[action])) - names.ROLE
        if not states[demos.starts, column].any()
        or (len(demos) > 1 and _same(states[1:, column], demos.actions[:-1, action]))
    ]
    is_most = 2 * len(set(copies)) > np.count_nonzero(np.ptp(states, axis=0))
    # Only the names tell `x` and `x_after` from a stack of frames, or `x` and `x_before`.
    later = [b for a, b in _follows(states, states, rows) if own[a] < own[b]]
    # robomimic keeps the simulator's time in the first column of `states`.
    named = [at for at, name in enumerate(titles) if own[at] & names.COUNTING or name == "states_0"]
    ticks = {at: states[rows, at] - states[rows - 1, at] for at in named}
    counters = [at for at, tick in ticks.items() if np.ptp(tick) < 1e-2 * tick.min()]
    leaks = {
        "repeats the previous action, which a policy would learn to copy": copies * (not is_most),
        "holds the next row's state": later,
        "only counts time": counters * (len(counters) < len(titles)),
    }
    notes += [note_on_leak([titles[at] for at in leak], why) for why, leak in leaks.items() if leak]
    if not (dropped := [column for leak in leaks.values() for column in leak]):
        return demos
    kept = tuple(name for column, name in enumerate(titles) if column not in dropped)
    return replace(demos, states=np.delete(states, dropped, axis=1), state_names=kept)


def _follows(now: np.ndarray, before: np.ndarray, rows: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of columns where `now` always equals a varying `before` of the row above."""
    sample = rows[:: max(1, len(rows) // 64)]
    earlier, varies = before[sample - 1], np.ptp(before, axis=0) > 0
    return [
        (column, int(source))
        for column in range(now.shape[1])
        for source in np.flatnonzero(varies & _same(now[sample, column, None], earlier))
        if _same(now[rows, column], before[rows - 1, source])
    ]


def _same(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    # One side may have been stored as float32.
    return (np.abs(left - right) <= 2e-7 * np.abs(right)).all(axis=0)

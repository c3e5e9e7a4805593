"""An action that merely copies the state. A policy that learns it never moves."""

import numpy as np

from steadyhand.audit.log import Log, Outcome

_ROUNDING = 1e-6  # One side may have been stored as float32.
_LEAST_ROWS = 5


def check(log: Log) -> Outcome:
    demos = log.demos
    if not (rows := log.sample(log.follows)).size:
        return None
    varying = np.flatnonzero(log.moving[log.n :])
    moves = np.add.reduceat(log.steps[:, log.n :] != 0, demos.starts, dtype=int) > 0
    copied, columns = np.zeros_like(moves), []
    for action in varying:
        hits = _same(demos.states[rows], demos.actions[rows, action, None]).sum(0)
        if hits.max() >= _LEAST_ROWS:
            same = _same(demos.states[:, hits.argmax()], demos.actions[:, action])
            copied[:, action] = moves[:, action] & np.logical_and.reduceat(same, demos.starts)
            columns += [log.n + action, hits.argmax()] * int(copied[:, action].any())
    episodes = copied.any(1) & (demos.lengths >= _LEAST_ROWS)
    if not episodes.any():
        return None
    whole = episodes & (copied == moves).all(1)
    fatal = bool(whole.any() and copied[:, varying].any(0).all())
    seen = (
        "The action is a copy of the state, equal to it in every row of {episodes} ({columns}), "
        + ("so there is nothing to learn." if fatal else "so the policy will never move that part.")
        + " Log the command that was sent, or use the next row's state as the action."
    )
    at_fault = (whole if fatal else episodes)[demos.episode_of_row]
    return log.fault("copied_action", seen, at_fault, columns, fatal=fatal), log


def _same(states: np.ndarray, actions: np.ndarray) -> np.ndarray:
    return np.abs(states - actions) <= _ROUNDING * np.minimum(
        np.abs(actions), np.ptp(actions) * 100
    )

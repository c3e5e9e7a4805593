"""Idle stretches at the start or end of an episode, where the recorder ran and no one worked.

They teach the policy to do nothing, and hide the operator's noise. A pause in mid-task is kept, and
so is a rest that the motion fades into.
"""

import numpy as np

from steadyhand.audit.log import Log, Outcome, cover, runs
from steadyhand.audit.plant import with_constant
from steadyhand.stats.ridge import ridge

_LEAST_ROWS = 8  # Longer than a reaction delay.
_STILL = 0.15  # Of an ordinary step.
_EDGE_ROWS = 4  # The work next to a stretch, with which it is compared.
_CONTRAST = 10
_EXACT = 1e-6


def check(log: Log) -> Outcome:
    demos, n = log.demos, log.n
    if not log.moving[n:].any():
        return None
    speed = np.abs(log.steps) / log.pace
    hand = speed[:, n:].max(1)
    let_go = ~demos.actions[:, log.moving[n:]].any(1)
    motion = np.where(let_go, hand, np.maximum(hand, speed[:, :n].max(1) / 2))
    starts, ends, leads, trails = _stretches(log, motion < _STILL)
    long = (leads | trails) & (ends - starts >= _LEAST_ROWS)
    if not long.any():
        return None
    # Now that the jitter of idle rows is known, slow work beside them can be told apart.
    level = np.median(motion[cover(starts[long] + 1, ends[long], len(motion))])
    starts, ends, leads, trails = _stretches(log, motion <= min(_STILL, 5 * level + _EXACT))
    lengths = ends - starts
    pauses = lengths[~leads & ~trails]
    # Someone who holds keys rests now and then, at the ends of an episode as anywhere else.
    between = ~cover(starts, ends, len(hand)) & log.follows
    on_keys = np.sum(between & (hand == 0)) > between.sum() / 4 or len(pauses) > 2 * len(demos)
    usual = 3 * np.quantile(pauses, 0.9) if on_keys and pauses.size else 0
    idle = (leads | trails) & (lengths >= max(_LEAST_ROWS, usual))
    if not idle.any():
        return None
    starts, ends, leads, trails = starts[idle], ends[idle], leads[idle], trails[idle]

    jitter, abrupt = _jitter_and_abruptness(hand, starts, ends, leads)
    abrupt &= _only_jitters(log, starts, ends)
    working = ~cover(starts, ends, len(hand)) & log.follows
    if working.sum() < _LEAST_ROWS:
        return None
    idle = np.where(leads & trails, jitter < _STILL / _CONTRAST, abrupt)
    idle &= (leads & ~trails) | ~_has_arrived(log, working, ends - 1)
    # Once the log is known to hold idle ends, those that happen to end softly are idle too.
    for side in (leads & ~trails, trails & ~leads):
        if side.any() and idle[side].mean() > 0.7:
            idle |= side
        elif idle[side].sum() < side.sum() / 2:
            idle &= ~side
    if idle.sum() < max(1, on_keys * len(demos) / 2):
        return None
    rows = cover(starts[idle], ends[idle], len(hand))
    seen = "The operator is idle for {rows} at the start or end of {episodes}."
    return log.fault("idle", seen, rows, remedy="Those rows are left out."), log.keep(~rows)


def _stretches(log: Log, still: np.ndarray) -> tuple[np.ndarray, ...]:
    """Runs of rows with no motion between them, and whether each begins or ends its episode."""
    demos = log.demos
    starts, ends = runs(still & (demos.step_of_row > 0))
    trails = np.r_[demos.step_of_row, 0][ends] == 0
    return starts - 1, ends, demos.step_of_row[starts] == 1, trails


def _jitter_and_abruptness(
    hand: np.ndarray, starts: np.ndarray, ends: np.ndarray, leads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The hand's mean speed in each stretch, and whether work starts or stops dead beside it."""
    total = np.r_[0, np.cumsum(hand)]
    inside = (total[ends] - total[starts + 1]) / (ends - starts - 1)
    edge = np.where(leads, ends, starts + 1 - _EDGE_ROWS)[:, None] + np.arange(_EDGE_ROWS)
    beside = hand[edge.clip(0, len(hand) - 1)].max(1)
    nearest = np.where(leads, ends - _EDGE_ROWS, starts + 1)
    fading = (total[nearest + _EDGE_ROWS] - total[nearest]) / _EDGE_ROWS > 3 * inside
    return inside, (beside > _CONTRAST * inside) & (beside > 2 * _STILL) & ~fading


def _only_jitters(log: Log, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Whether the action gets nowhere in each stretch. A hand that creeps is at work."""
    actions = log.values[:, log.n :] / log.pace[log.n :]
    edges = np.column_stack([starts, ends - 1]).ravel()
    width = np.maximum.reduceat(actions, edges) - np.minimum.reduceat(actions, edges)
    jitter = np.maximum.reduceat(np.abs(np.diff(actions, axis=0, append=0)), edges)
    return width[::2].max(1) <= 1.7 * jitter[::2].max(1)


def _has_arrived(log: Log, working: np.ndarray, rests: np.ndarray) -> np.ndarray:
    """Whether each rest is what a controller with no noise would do in that state anyway."""
    rows = log.sample(working)
    actions = log.values[rows, log.n :]
    states = with_constant(log.values[:, : log.n] - log.values[rows, : log.n].mean(0))
    gain = ridge(states[rows], actions)
    spread = actions.std(0)
    on_policy = np.abs(log.values[rests, log.n :] - states[rests] @ gain) <= 0.5 * spread
    switches = (log.steps[rows, log.n :] == 0).mean(0) > 0.5
    misfit = (actions - states[rows] @ gain).std(0)
    noiseless = switches | (misfit <= 0.2 * np.minimum(spread, log.pace[log.n :]))
    return (on_policy & noiseless).all(1)

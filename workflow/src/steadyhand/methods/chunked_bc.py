"""Cloning with a short history in and a chunk of actions out, as in ACT and Diffusion Policy.

The history supplies speeds that the state leaves out. A chunk, played without a fresh look, commits
the policy to one way of doing a thing, and keeps it from merely repeating its last move. Short
trials on four fifths of the episodes choose how long to train, and then the two lengths.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from statistics import median_high

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.checks import whole_number
from steadyhand.cloning.clone import Clone, held_out_rows
from steadyhand.cloning.learner import BATCH, Design
from steadyhand.comparison.choice import MOST_ROWS
from steadyhand.comparison.identification import fit_plant
from steadyhand.comparison.replay import Replay, sample
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.stats.scaling import Units

HISTORIES = (1, 2, 4)
CHUNKS = (1, 2, 4, 8)  # Replay would favour longer ones, as it cannot see a missed contact.
SMALL = Design(hidden=(128, 128, 128), rate=6e-3, decay=0.1, jitter=0.7)
LARGE = replace(SMALL, hidden=(256, 256, 256), rate=3e-3)
LARGE_FROM_ROWS = 15_000
TRIAL_PASSES = (4, 16, 64)
# For a log in which even the longest trial learns no noise.
LONG_PASSES = {SMALL: 150, LARGE: 200}
TIE = 0.05  # Held-out errors that differ by less than this share count as equal.
PASS_STEPS = (10, 200)  # The fewest and the most steps that count as one pass over the log.


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    history: int | None = None,  # States that the policy reads: 1, 2 or 4, from the data.
    chunk: int | None = None,  # Actions that it plays at once: 1 to 8, from the data.
    steps: int | None = None,  # Of the final training, and the most that a trial may take.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
) -> list[Policy]:
    histories = HISTORIES if history is None else (whole_number("history", history),)
    chunks = CHUNKS if chunk is None else (whole_number("chunk", chunk),)
    return [
        _fit_one(demos, seed, histories, chunks, steps, action_bounds)
        for demos, seed in zip(datasets, seeds, strict=True)
    ]


def _fit_one(
    demos: Demonstrations,
    seed: int,
    histories: Sequence[int],
    chunks: Sequence[int],
    steps: int | None,
    bounds: Bounds | None,
) -> Policy:
    a_pass = int(np.clip(len(demos.states) / BATCH, *PASS_STEPS))
    history, chunk, passes = histories[0], chunks[0], TRIAL_PASSES[1]
    observed, held = demos.history >= 0, held_out_rows(demos, seed)
    if (held & observed).any() and (~held & observed).any():
        unseen = sample(replace(demos, observed=held & observed).unbroken(), MOST_ROWS, seed)

        @cache
        def trial(history: int, passes: int) -> Clone:
            clone = Clone(demos, seed, SMALL, bounds, history, 2 * max(chunks))
            length = min(passes * a_pass, steps or passes * a_pass)
            clone.descend(np.flatnonzero(observed & ~held), length, "chunked_bc trial", robust=True)
            return clone

        def misses(history: int, passes: int) -> float:
            return _action_error(trial(history, passes).policy(median_high(chunks)), unseen)

        usual = median_high(histories)
        passes = _contenders({each: misses(usual, each) for each in TRIAL_PASSES})[-1]
        history = _contenders({each: misses(each, passes) for each in histories})[0]
        chunk = _choose_chunk(demos, unseen, trial(history, passes), chunks, seed)

    long = passes == TRIAL_PASSES[-1]
    design = LARGE if long and len(demos.states) >= LARGE_FROM_ROWS else SMALL
    clone = Clone(demos, seed, design, bounds, history, plan=2 * chunk)
    steps = steps or (LONG_PASSES[design] if long else passes) * a_pass
    curve = clone.descend(np.flatnonzero(observed), steps, "chunked_bc", robust=True)
    summary = f"Chunked cloning: the policy reads {history} state(s) and plays {chunk} action(s)."
    if history > 1 or chunk > 1:
        summary += " It has memory, so run it through policy.controller()."
    info = {"summary": summary, "history": history, "chunk": chunk, "learning_curve": curve}
    return replace(clone.policy(chunk), info=info)


def _choose_chunk(
    demos: Demonstrations, unseen: Demonstrations, trial: Clone, chunks: Sequence[int], seed: int
) -> int:
    """The middle one of the lengths that do about equally well, in replay if it can be trusted."""
    plant = fit_plant(sample(demos, MOST_ROWS, seed), seed)
    if plant.doubt:
        return median_high(_contenders({k: _action_error(trial.policy(k), unseen) for k in chunks}))
    replay = Replay(unseen, plant)
    errors = {k: replay.errors(replay.paths(trial.policy(k).controller)).mean() for k in chunks}
    return median_high(_contenders(errors))


def _action_error(policy: Policy, demos: Demonstrations) -> float:
    """The median miss: a mean would count the other of two good ways as a large error."""
    misses = np.abs(policy.along(demos) - demos.actions) / Units.standard(demos.actions).scale
    return float(np.median(misses.mean(1)))


def _contenders(errors: dict[int, float]) -> list[int]:
    """The options that are about as good as the best, in their order."""
    return [each for each in errors if errors[each] <= (1 + TIE) * min(errors.values())]

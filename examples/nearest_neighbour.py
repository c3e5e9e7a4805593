"""Act as in the nearest logged state. Copy this file into workflow/src/steadyhand/methods/."""

from collections.abc import Sequence

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    max_rows: int = 4096,  # A larger log is subsampled: every call compares with every row kept.
) -> list[Policy]:
    return [_memorise(demos, seed, max_rows) for demos, seed in zip(datasets, seeds, strict=True)]


def _memorise(demos: Demonstrations, seed: int, max_rows: int) -> Policy:
    rows = stream(seed, "rows").permutation(len(demos.states))[:max_rows]
    offset = demos.states.mean(0)
    scale = np.where(np.ptp(demos.states, axis=0) > 0, demos.states.std(0), 1.0)
    stored = (demos.states[rows] - offset) / scale
    # The stored state s nearest to z has the largest z·s - |s|²/2. "hardmax" picks it out, and the
    # second layer looks up its action.
    return Policy(
        weights=(stored.T[None], demos.actions[rows][None]),
        biases=(-0.5 * (stored**2).sum(1)[None], np.zeros((1, demos.actions.shape[1]))),
        activation="hardmax",
        state_offset=offset,
        state_scale=scale,
    )

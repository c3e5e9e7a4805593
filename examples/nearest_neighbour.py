"""Act as in the nearest logged state. Copy this file into workflow/src/steadyhand/methods/."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    neighbours: int = 16,  # Each stored action is the mean of this many, to quieten the noise.
    max_rows: int = 4096,  # More are subsampled, since a call compares with every stored state.
) -> list[Policy]:
    pairs = zip(datasets, seeds, strict=True)
    return [_memorise(demos, seed, neighbours, max_rows) for demos, seed in pairs]


def _memorise(demos: Demonstrations, seed: int, neighbours: int, max_rows: int) -> Policy:
    offset = demos.states.mean(0)
    scale = np.where(np.ptp(demos.states, axis=0) > 0, demos.states.std(0), 1.0)
    states = (demos.states - offset) / scale
    stored = stream(seed, "rows").permutation(states)[:max_rows]
    _, nearby = KDTree(states).query(stored, k=range(1, min(neighbours, len(states)) + 1))
    actions = demos.actions[nearby].mean(1)
    # The stored state s nearest to z has the largest z·s - |s|²/2. "hardmax" picks it out, and the
    # second layer looks up its action.
    return Policy(
        weights=(stored.T[None], actions[None]),
        biases=(-0.5 * (stored**2).sum(1)[None], np.zeros((1, actions.shape[1]))),
        activation="hardmax",
        state_offset=offset,
        state_scale=scale,
    )

"""The one way to cut, order and sample episodes."""

from hashlib import blake2b

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.seeds import stream

ENOUGH_EPISODES = 8  # Fewer give no usable spread over episodes.
STRETCH_ROWS = 250  # Long enough that neighbouring stretches share little noise.


def cut_into_stretches(demos: Demonstrations, rows: int = STRETCH_ROWS) -> Demonstrations:
    """The same rows, with each episode split evenly into stretches of at least `rows`."""
    parts = np.maximum(demos.lengths // rows, 1)
    if parts.max() == 1:
        return demos
    part = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    length, parts = np.repeat(demos.lengths, parts), np.repeat(parts, parts)
    return demos.regroup(np.arange(len(demos.states)), length // parts + (part < length % parts))


def shuffled_order(demos: Demonstrations, seed: int) -> np.ndarray:
    """Episode numbers in a random order that the order of the log has no part in.

    An exact copy of another episode is left out: its noise would pass for a function of the state.
    """
    digests = [blake2b(actions.tobytes() + states.tobytes()).digest() for states, actions in demos]
    distinct = np.unique(digests, return_index=True)[1]
    # By length and mean action first, so that a change of units leaves the order as it is.
    means = np.add.reduceat(demos.actions[:, 0], demos.starts) / demos.lengths
    ranked = distinct[np.lexsort((means[distinct], demos.lengths[distinct]))]
    return stream(seed, "episode order").permutation(ranked)


def count_within(lengths: np.ndarray, rows: int) -> int:
    """How many of the first episodes fit in `rows`, but no fewer than are enough."""
    fitting = int(np.searchsorted(np.cumsum(lengths), rows, side="right"))
    return min(max(fitting, ENOUGH_EPISODES), len(lengths))

"""Cutting long episodes, so that a log of very few still has many nearly independent parts."""

from dataclasses import replace

import numpy as np

from steadyhand.demonstrations import Demonstrations

ENOUGH_EPISODES = 8  # Fewer give no usable spread over episodes.
STRETCH_ROWS = 250  # Long enough that neighbouring stretches share little noise.


def cut_into_stretches(demos: Demonstrations, rows: int = STRETCH_ROWS) -> Demonstrations:
    """The same rows, with each episode split evenly into stretches of at least `rows`."""
    parts = np.maximum(demos.lengths // rows, 1)
    part = np.arange(parts.sum()) - np.repeat(np.cumsum(parts) - parts, parts)
    length, parts = np.repeat(demos.lengths, parts), np.repeat(parts, parts)
    return replace(demos, lengths=length // parts + (part < length % parts))

"""Pairing states with actions where an episode may also record the state that it ends in."""

from collections.abc import Sequence

import numpy as np

from steadyhand.errors import InputError


def check_length(key: str, rows: int, anchor: str, steps: int, episode: str) -> None:
    if rows - steps not in (0, 1):
        raise InputError(
            f"episode {episode} has {rows} rows of {key} for {steps} of {anchor}; "
            "expected as many, or one more"
        )


def step_rows(
    key: str, lengths: np.ndarray, anchor: str, steps: np.ndarray, episodes: Sequence[str]
) -> np.ndarray:
    """Which of the stacked rows of episodes with these lengths are not final states."""
    for rows, count, episode in zip(lengths, steps, episodes, strict=True):
        check_length(key, rows, anchor, count, episode)
    keep = np.ones(lengths.sum(), bool)
    keep[(np.cumsum(lengths) - 1)[lengths > steps]] = False
    return keep

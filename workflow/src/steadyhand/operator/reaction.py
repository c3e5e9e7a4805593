"""How late and how sluggishly the hand follows the intent (McRuer's pilot model).

    hand[t] = lag·hand[t-1] + (1 - lag)·meant[t - delay]

Before an episode, the intent is taken to be its first one. `wobble.py` allows for that being wrong.
"""

import numpy as np

from steadyhand.stats.kalman import recur


def react(meant: np.ndarray, steps: np.ndarray, delay: int, lag: float) -> np.ndarray:
    """The hand, for each column of `meant` (rows, k). `steps` is each row's place in its run."""
    late = meant.take(_seen(steps, delay), axis=0) if delay else meant
    return recur(late * _shares(steps, lag), steps, np.array([lag]), False) if lag else late


def react_transposed(slopes: np.ndarray, steps: np.ndarray, delay: int, lag: float) -> np.ndarray:
    """Carry slopes in the hand (rows, k) back to the intent."""
    if lag:
        slopes = recur(np.ascontiguousarray(slopes), steps, np.array([lag]), True)
        slopes *= _shares(steps, lag)
    if not delay:
        return slopes
    seen = _seen(steps, delay)
    return np.array([np.bincount(seen, column, len(steps)) for column in slopes.T]).T


def _seen(steps: np.ndarray, delay: int) -> np.ndarray:
    return np.arange(len(steps)) - np.minimum(steps, delay)


def _shares(steps: np.ndarray, lag: float) -> np.ndarray:
    return np.where(steps > 0, 1 - lag, 1.0)[:, None]

"""The stick's end stops: `a = clip(hand + noise, low, high)`.

A continuous action almost never takes one value twice, except at a stop. A row at a stop says only
that the hand went at least that far, and the likelihood treats it as censored.
"""

import numpy as np

_LEAST_VISITS = 5
_PILE = 3  # A stop holds this many times the rows of any value just inside it.
_NEIGHBOURS = 4
_FEW_VALUES = 10  # A column with no more is a set of keys, whose extremes are not stops.


def find_stops(actions: np.ndarray) -> np.ndarray:
    """Each column's low and high stop, (2, m), infinite where it has none."""
    stops = np.outer([-np.inf, np.inf], np.ones(actions.shape[1]))
    for column, series in enumerate(actions.T):
        values, counts = np.unique(series, return_counts=True)
        if len(values) <= _FEW_VALUES:
            continue
        for side, inwards in enumerate((slice(None), slice(None, None, -1))):
            end, (pile, *inside) = values[inwards][0], counts[inwards][: 1 + _NEIGHBOURS]
            visits = np.count_nonzero(np.diff(series == end, prepend=False) & (series == end))
            if visits >= _LEAST_VISITS and pile > _PILE * np.median(inside):
                stops[side, column] = end
    return stops


def find_keys(actions: np.ndarray) -> np.ndarray:
    """The columns that take only a few values, again and again, as a gripper's does."""
    most = min(_FEW_VALUES, len(actions) // _LEAST_VISITS)
    return np.array([len(np.unique(series)) <= most for series in actions.T])


def find_reach(actions: np.ndarray) -> np.ndarray:
    """What a policy must stay within, (2, m): the stops, or the range of a set of keys."""
    return np.where(find_keys(actions), [actions.min(0), actions.max(0)], find_stops(actions))

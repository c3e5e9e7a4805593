"""Finding state columns that only repeat the previous action."""

import numpy as np

from steadyhand.demonstrations import Demonstrations


def copies_of_previous_action(demos: Demonstrations) -> list[int]:
    """The state columns that equal one varying action column of the step before, in every row."""
    rows = np.flatnonzero(demos.step_of_row > 0)
    if len(rows) < 5:  # Too few to tell a copy from a coincidence.
        return []
    sample = rows[:: max(1, len(rows) // 256)]
    earlier = demos.actions[sample - 1]
    varies = np.ptp(demos.actions, axis=0) > 0
    return [
        column
        for column in range(demos.states.shape[1])
        if any(
            _same(demos.states[rows, column], demos.actions[rows - 1, action])
            for action in np.flatnonzero(
                varies & _same(demos.states[sample, column, None], earlier)
            )
        )
    ]


def _same(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    # One side may have been stored as float32.
    return (np.abs(left - right) <= 2e-7 * np.abs(right)).all(axis=0)

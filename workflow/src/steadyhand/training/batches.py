"""Random batches for stacked members, each from its own data and its own seed's stream."""

import logging
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.seeds import stream

logger = logging.getLogger(__name__)

BLOCK = 64  # Steps drawn in one call. Changing it may change every seed's batches.


def draws(
    seeds: Sequence[int], purpose: str, draw: Callable[[int, np.random.Generator], np.ndarray]
) -> Iterator[np.ndarray]:
    """One (members, ...) array a step, where `draw(member, generator)` gives (BLOCK, ...)."""
    generators = [stream(seed, purpose) for seed in seeds]
    while True:
        yield from np.stack([draw(*each) for each in enumerate(generators)], axis=1)


def batches(
    seeds: Sequence[int], purpose: str, size: int, *tables: Sequence[np.ndarray]
) -> Iterator[list[np.ndarray]]:
    """Rows drawn with replacement: one (members, size, ...) array for each table, each step.

    A table is a list of one array a member. The same rows are taken from every table.
    """
    counts = [len(rows) for rows in tables[0]]
    starts = np.cumsum([0, *counts])
    joined = [np.concatenate(table) for table in tables]

    def draw(member: int, generator: np.random.Generator) -> np.ndarray:
        return starts[member] + generator.integers(counts[member], size=(BLOCK, size))

    for rows in draws(seeds, purpose, draw):
        yield [table.take(rows, axis=0) for table in joined]


def lagged_rows(demos: Demonstrations, lag: int) -> np.ndarray:
    """The rows that have a state `lag` steps earlier. Logs how many episodes have none."""
    rows = demos.rows_with_history(lag)
    if short := np.count_nonzero(demos.lengths <= lag):
        logger.warning(
            f"{short} of {len(demos)} episodes are too short for a lag of {lag}; "
            "the others are fitted"
        )
    return rows

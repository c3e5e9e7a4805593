"""Where the paper's lander study misleads, measured on our own data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.metrics import action_errors
from steadyhand.study.analysis.intervals import over_seeds

Bounds = tuple[float, float] | None


def paper_checks(
    expert: Policy,
    training: Mapping[int, Sequence[Demonstrations]],
    tests: Mapping[str, Sequence[Demonstrations]],
    action_bounds: Bounds,
) -> pd.DataFrame:
    """Means over seeds. `training` is keyed by size, `tests` by "noisy" and "clean".

    - `noise_lag1_correlation`: how far from white the noise in the demonstrations is.
    - `linear_<metric>_<test>`: clipped linear least squares, on the methods' data and test sets.
    - `halved_<metric>_<test>`: the same policy and rows, with each test episode counted as two.
      That leaves `mse` as it was and shrinks `episode_norm`.
    - `episode_steps_<test>`: the mean length of a test episode.
    """
    rows = [
        (quantity, size, value)
        for size, datasets in training.items()
        for seed, demos in enumerate(datasets)
        for quantity, value in _measure(
            expert, demos, {name: sets[seed] for name, sets in tests.items()}, action_bounds
        )
    ]
    keys = ["quantity", "trajectories"]
    values = pd.DataFrame(rows, columns=[*keys, "value"])
    return over_seeds(values, keys).sort_values(keys, ignore_index=True)


def lag1_correlation(expert: Policy, demos: Demonstrations) -> float:
    """Of the logged action less the expert's, within episodes, pooled over action dimensions."""
    noise = demos.actions - expert(demos.states)
    rows = demos.rows_with_history(1)
    return float(np.corrcoef(noise[rows].ravel(), noise[rows - 1].ravel())[0, 1])


def clipped_least_squares(demos: Demonstrations, action_bounds: Bounds) -> Policy:
    inputs = np.column_stack([demos.states, np.ones(len(demos.states))])
    weights = np.linalg.lstsq(inputs, demos.actions)[0]
    low, high = action_bounds or (-np.inf, np.inf)
    return Policy.linear(weights[:-1].T, weights[-1], low=low, high=high)


def _measure(
    expert: Policy, demos: Demonstrations, tests: Mapping[str, Demonstrations], bounds: Bounds
) -> Iterator[tuple[str, float]]:
    yield "noise_lag1_correlation", lag1_correlation(expert, demos)
    linear = clipped_least_squares(demos, bounds)
    for name, test in tests.items():
        yield f"episode_steps_{name}", test.lengths.mean()
        halves = np.column_stack([test.lengths // 2, test.lengths - test.lengths // 2]).ravel()
        for kind, rows in (("linear", test), ("halved", replace(test, lengths=halves[halves > 0]))):
            for metric, value in action_errors(linear, rows).items():
                yield f"{kind}_{metric}_{name}", value

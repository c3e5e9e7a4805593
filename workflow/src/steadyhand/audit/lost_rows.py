"""Lost rows. A clock shows them; without one, the state makes several steps in one row."""

import numpy as np

from steadyhand.audit.log import Log, Outcome

_SURPRISE = 4  # Units of the plant's noise.
_MOST_LOST = 8  # In a row.
_SURE = 4  # Standard errors.


def check_clock(log: Log) -> Outcome:
    gaps = np.diff(log.read.tick_of_row, prepend=0)[log.origin] - 1
    if not (gaps > 0).any():
        return None
    seen = (
        "Rows were lost: the clock skips ahead at {rows} of {episodes}, first at {first}. "
        "They are treated as gaps."
    )
    return log.fault("clock_gaps", seen, gaps > 0), log


def check(log: Log) -> Outcome:
    plant, n = log.plant, log.n
    if not plant:
        return None
    # Where a column sticks and slips, or is read coarsely, any step at all is a surprise.
    lively = np.mean(log.steps[log.sample(log.follows), :n] != 0, axis=0) > 0.8
    size = np.abs(log.surprises[:, lively]).max(1, initial=0)
    rows = np.flatnonzero(size > _SURPRISE)
    # A plant that is merely not linear errs for many rows on end.
    lone = size[rows] > 3 * np.minimum(size[rows - 1], size[(rows + 1) % len(size)])
    if lone.sum() < 3:
        return None
    unseen = log.values[rows - 1] + plant.forecast(log.values[rows - 1])
    extra = (plant.forecast(unseen) / plant.noise)[:, :n]
    # The lost action is uncertain, and so is what it did.
    doubt = (plant.noise[n:, None] * plant.effect[n:, :n] / plant.noise[:n])[log.moving[n:]]
    covariance = 2 * np.eye(n) + doubt.T @ doubt + np.diag(np.mean((0.1 * extra) ** 2, axis=0))
    whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
    surprise, extra = log.surprises[rows] @ whiten, extra @ whiten

    # Gusts and the plant's curvature would fit as often with time running backwards.
    (lost, better), (_, mirrored) = _steps_lost(surprise, extra), _steps_lost(surprise, -extra)
    found, by_chance = better[lone].sum(), mirrored[lone].sum()
    many = found - by_chance > _SURE * np.sqrt(found + by_chance) and found > 0.3 * lone.sum()
    stark = found >= 0.8 * lone.sum() and np.sum(lone & better & ((extra**2).sum(1) > 25)) >= 3
    if found < 4 * by_chance or not (many or stark):
        return None
    gaps = np.zeros(len(size), int)
    gaps[rows] = lost * (lone | (lone.mean() > 0.8))
    seen = (
        "Rows were lost, though no clock shows it: the state makes several steps at once at "
        "{rows} of {episodes}, first at {first}."
    )
    fault = log.fault("lost_rows", seen, gaps > 0, remedy="Each is marked as a gap.")
    return fault, log.retime(gaps)


def _steps_lost(surprise: np.ndarray, extra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many extra steps fit each whitened surprise, if any, and whether they make it smaller."""
    along, n = (surprise * extra).sum(1), surprise.shape[1]
    lost = (along / ((extra**2).sum(1) + 1)).round().clip(1, _MOST_LOST)
    misfit = ((surprise - lost[:, None] * extra) ** 2).sum(1)
    fits = misfit / lost**2 < n + 4 * np.sqrt(2 * n)
    return (fits * lost).astype(int), fits & (misfit < (surprise**2).sum(1) - 1)

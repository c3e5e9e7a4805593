"""Resets inside an episode: the state jumps to a fresh start that owes nothing to the row before.

After a gust or a contact, however hard, the state is still the old one plus a push.
"""

import numpy as np

from steadyhand.audit.log import Log, Outcome

_SURPRISE = 5  # Units of the plant's noise.
_FAR = 0.5  # Of the state's spread. Two unrelated rows are 1.4 apart.
_EVIDENCE = 5  # A log likelihood ratio.
_SHORTEST_EPISODE = 10


def check(log: Log) -> Outcome:
    columns, demos = np.flatnonzero(log.moving[: log.n]), log.demos
    rows = np.flatnonzero((np.abs(log.surprises) > _SURPRISE).any(1))
    if not (log.plant and rows.size and columns.size):
        return None
    spread = log.values[log.sample(log.follows)][:, columns].std(0) + 1e-300
    steps = np.abs(log.steps[rows][:, columns])
    far = np.sqrt(np.mean((steps / spread) ** 2, axis=1)) > _FAR
    # A jump that is undone at once is a glitch or an impact, and a burst of them a rough patch.
    here, before, after = (
        np.linalg.norm(log.steps[(rows + lag) % len(log.steps)][:, columns] / spread, axis=1)
        for lag in (0, -1, 1)
    )
    rows = rows[far & (steps > 3 * log.pace[columns]).any(1) & (here > 2 * before + 1.2 * after)]
    if not rows.size:
        return None
    period = _period(log, rows)
    if not _start_afresh(log, rows, columns, spread, bool(period)):
        return None
    # Some resets happen to land nearby. They show as lone surprises, or by the takes' one length.
    size = np.abs(log.surprises).max(1)
    beside = np.maximum(np.roll(size, 1), np.roll(size, -1))
    borders = size > np.maximum(3 * beside, max(2 * _SURPRISE, np.median(size[rows]) / 10))
    borders &= len(rows) >= 4
    borders[rows] = True
    if period:
        borders = (demos.tick_of_row % period == 0) & (demos.tick_of_row > 0)
    seen = "The state is reset in mid-episode at {rows} of {episodes}, first at {first}."
    fault = log.fault("reset", seen, borders, remedy="A new episode begins at each.")
    return fault, log.keep(np.ones_like(borders), borders)


def _takes(log: Log, rows: np.ndarray) -> np.ndarray:
    """The steps to each of these rows from the one before it, or from its episode's start."""
    ticks = log.demos.tick_of_row[rows]
    first = np.diff(log.demos.episode_of_row[rows], prepend=-1) > 0
    return np.where(first, ticks, np.diff(ticks, prepend=0))


def _period(log: Log, rows: np.ndarray) -> int:
    """The one length of the takes that begin at these rows, or 0 if they have none."""
    usual = np.bincount(_takes(log, rows)).argmax()
    lengths = np.arange(usual, _SHORTEST_EPISODE - 1, -1)
    lengths = lengths[usual % lengths == 0]
    shares = np.mean(log.demos.tick_of_row[rows, None] % lengths == 0, axis=0)
    if len(rows) < 3 or not (shares > 0.8).any():
        return 0
    return int(lengths[np.argmax(shares > shares.max() - 0.05)])


def _regularity(takes: np.ndarray) -> float:
    """The log likelihood ratio of a usual length of take to pushes that come at random times."""
    if len(takes) < 4:
        return 0.0
    shape, shares = 4, takes / takes.mean()  # A gamma distribution, against an exponential.
    ratios = shape * np.log(shape) - np.log(6) + (shape - 1) * (np.log(shares) - shares)
    return np.where(takes < _SHORTEST_EPISODE, -5, np.maximum(ratios, -5)).sum()


def _start_afresh(
    log: Log, rows: np.ndarray, columns: np.ndarray, spread: np.ndarray, periodic: bool
) -> bool:
    """Compare two normal models of the landings: like the episodes' starts, or forecast + push."""
    assert log.plant
    noise = log.plant.noise[columns]
    pushes = log.surprises[rows][:, columns] * noise
    struck = np.mean(pushes**2, axis=0) > np.maximum(2.5 * noise, 0.25 * spread) ** 2
    if struck.sum() < max(min(2, len(columns)), len(columns) / 3):
        return False
    landings, starts = log.values[rows][:, columns], log.values[log.demos.starts][:, columns]
    pooled = np.vstack([starts, landings])
    centre = pooled.mean(0)
    # Few starts say little of their spread, so one imagined start lies a long way off.
    variance = (((pooled - centre) ** 2).sum(0) + (0.3 * spread) ** 2) / len(pooled)
    push_variance = np.maximum(np.mean(pushes**2, axis=0), (0.05 * spread) ** 2)
    fresh = np.log(variance) + (landings - centre) ** 2 / variance
    pushed = np.log(push_variance) + pushes**2 / push_variance
    evidence = (pushed - fresh)[:, struck].sum() / 2 + _regularity(_takes(log, rows))
    carried = np.mean(pushes**2, axis=0) < 0.1 * landings.var(0)
    # A lone jump of every column at once, in a plant that is otherwise calm, needs no company.
    others = np.sort(np.abs(log.surprises).max(1))[-len(rows) - 1]
    weakest = np.abs(pushes / noise).max(1).min()
    stark = (
        len(rows) < 5 and struck.sum() > max(1, 0.6 * len(columns)) and weakest > 4 * max(others, 3)
    )
    needed = -2 if periodic or stark else _EVIDENCE
    return carried.mean() < 0.25 and evidence > needed

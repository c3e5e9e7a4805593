"""Glitches and sentinels: values that were logged but never happened.

A real extreme leaves a trace, because the plant and the operator respond to it. After a glitch the
log carries on as if from the value that it replaced.
"""

import numpy as np

from steadyhand.audit.log import Log, Outcome, cover
from steadyhand.audit.plant import SIGMAS_PER_MEDIAN, Plant, middle

_GAP = 3  # A wild value lies this many times as far out as any other.
_WILD_SHARE = 0.3
_TAIL_ODDS = 1e-4  # That the column's own tail would leave such a gap.
_TAIL_ROWS = 100
_TAILS = 0.15, 0.5  # Hill's estimate of 1/α: from a normal sample's to one with no variance.
_SHORT = 5  # Rows.
_SPIKE = 6  # Units of the plant's noise.


def check_wild(log: Log) -> Outcome:
    """Values far outside their column's range. This needs no plant, so it can run first."""
    cells = np.zeros_like(log.values, bool)
    gaps = np.zeros(cells.shape[1])
    for column, values in enumerate(log.values.T):
        cells[:, column], gaps[column] = _beyond_gap(values)
    if not cells.any():
        return None
    cells = _with_neighbours(log, cells)
    mended = log.hide(cells)
    for column in np.flatnonzero(cells.any(0)).tolist():
        starts, ends = _runs_in_episodes(log, cells[:, column])
        lasting = np.median(ends - starts) > _SHORT
        if (lasting and not _is_sentinel(log, mended, cells, column, gaps[column])) or (
            mended.plant and _left_a_trace(log, mended, mended.plant, cells, column)
        ):
            cells[:, column] = False
    return _outcome(log, cells)


def check_spikes(log: Log) -> Outcome:
    """Values within the column's range, which only the plant shows to be impossible."""
    if not log.plant:
        return None
    cells = np.zeros_like(log.values, bool)
    rows = log.sample(log.follows)
    for column in np.flatnonzero(log.moving).tolist():
        if np.mean(log.steps[rows, column] != 0) > 0.5:  # Flags and switches do jump and return.
            find = _state_spikes if column < log.n else _action_spikes
            cells[:, column] = find(log, log.plant, column) | _dropouts(
                log, log.plant, column, rows
            )
    struck = [at for at in np.flatnonzero(cells.any(0)).tolist() if _was_struck(log, cells, at)]
    cells[:, struck] = False
    return _outcome(log, _with_neighbours(log, cells))


def _outcome(log: Log, cells: np.ndarray) -> Outcome:
    if not cells.any():
        return None
    seen = "Glitches in {columns}: {rows} of {episodes} cannot be real, the first at {first}."
    columns, remedy = np.flatnonzero(cells.any(0)), "Those rows are not learnt from."
    return log.fault("glitch", seen, cells.any(1), columns, remedy=remedy), log.hide(cells)


def _with_neighbours(log: Log, cells: np.ndarray) -> np.ndarray:
    """Less the cells that fill a whole episode: then the episodes disagree."""
    whole = np.logical_and.reduceat(cells, log.demos.starts)
    return cells & ~whole[log.demos.episode_of_row] if whole.any() else cells


def _runs_in_episodes(log: Log, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    joined = cells & np.r_[False, cells[:-1]] & (log.demos.step_of_row > 0)
    return np.flatnonzero(cells & ~joined), np.flatnonzero(cells & ~np.r_[joined[1:], False]) + 1


def _beyond_gap(values: np.ndarray) -> tuple[np.ndarray | bool, float]:
    """The values past an empty gap that the column's own tail is too light to leave, and its size.

    In a tail of index α, `k·log(kth largest / next)` is exponential with mean 1/α (Rényi).
    """
    distances = np.abs(values - middle(values))
    ordered = np.sort(distances[distances > 0])[::-1]
    most = int(_WILD_SHARE * len(ordered))
    if len(ordered) < 20 or ordered[0] < _GAP * ordered[most]:
        return False, 0.0
    logs = np.log(ordered[: most + _TAIL_ROWS + 1])
    gaps = logs[:most] - logs[1 : most + 1]
    for last in np.flatnonzero(gaps > np.log(_GAP))[::-1]:
        tail = logs[last + 1 :][: min(_TAIL_ROWS, len(ordered) // 4)]
        heaviness = np.clip(np.mean(tail - tail[-1]), *_TAILS)
        if min(last + 1, 3) * gaps[last] > -np.log(_TAIL_ODDS) * heaviness:
            return distances >= ordered[last], float(np.exp(min(gaps[last], 50)))
    return False, 0.0


def _is_sentinel(log: Log, mended: Log, cells: np.ndarray, column: int, gap: float) -> bool:
    """One number that stands in for a signal, as opposed to the far end of a switch."""
    if np.ptp(log.values[cells[:, column], column]) > 0:
        return False
    rows = mended.sample(mended.follows)
    values = mended.values[rows, column]
    if not mended.plant or np.mean(mended.steps[rows, column] != 0) < 0.5:
        return gap > 1000
    spread = SIGMAS_PER_MEDIAN * middle(np.abs(values - middle(values)))
    return gap > 1000 or mended.plant.noise[column] < 0.9 * spread


def _left_a_trace(log: Log, mended: Log, plant: Plant, cells: np.ndarray, column: int) -> bool:
    """Whether the plant led to these runs, responded to them, or was struck at the same time."""
    starts, ends = _runs_in_episodes(log, cells[:, column])
    starts, ends = starts[log.follows[starts]], ends[np.r_[log.follows, False][ends]]
    raw, calm = log.values, mended.values

    def sizes(before: np.ndarray, after: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return np.abs(plant.surprise(before[rows - 1], after[rows]))

    if starts.size:
        foreseen = sizes(raw, raw, starts)[:, column] < 0.5 * sizes(calm, raw, starts)[:, column]
        if foreseen.mean() > 0.5:
            return True
    if ends.size:
        expected, unexpected = sizes(raw, raw, ends).max(1), sizes(calm, raw, ends).max(1)
        if np.mean((expected < 0.6 * unexpected) & (unexpected > 3)) > 0.5:
            return True
        # Varied starts, far from where the task soon settles.
        if not starts.size and np.ptp(raw[ends - 1, column]) > 0 and np.median(expected) < _SPIKE:
            return True
    return _was_struck(mended, cells, column)


def _was_struck(log: Log, cells: np.ndarray, column: int) -> bool:
    """Whether these runs begin with a lasting change in another state, as an impact does."""
    starts, ends = _runs_in_episodes(log, cells[:, column])
    inside = (log.demos.step_of_row[starts] > 0) & (np.r_[log.demos.step_of_row, 0][ends] > 0)
    starts, ends, values, n = starts[inside], ends[inside], log.values, log.n
    if starts.size < 3 or not log.plant:
        return False
    jumps, left = (np.abs(values[rows] - values[starts - 1])[:, :n] for rows in (starts, ends))
    sizes = np.abs(log.plant.surprise(values[starts - 1], values[starts]))[:, :n]
    others = (sizes * ((left > 0.5 * jumps) & ~cells[starts, :n])).max(1)
    usual = np.quantile(np.abs(log.surprises[log.sample(log.follows)]).max(1), 0.9)
    return np.median(others) > 2 * usual + 3


def _state_spikes(log: Log, plant: Plant, column: int) -> np.ndarray:
    """A jump that nothing caused, and within a few rows a jump back that nothing caused either."""
    surprise, values = log.surprises[:, column], log.values[:, column]
    count, size = len(values), np.abs(surprise)
    jumps = (size > _SPIKE) & (np.abs(log.steps[:, column]) > 3 * log.pace[column])
    starts = np.flatnonzero(jumps)
    ends, nearest = np.zeros_like(starts), np.abs(log.steps[starts, column])
    for length in range(1, _SHORT + 1):
        row = np.minimum(starts + length, count - 1)
        away = np.abs(values[row] - values[starts - 1])
        back = (away < 0.5 * nearest) & (size[row] > 0.4 * size[starts])
        ends = np.where((ends == 0) & back & (log.demos.history[row] > length), row, ends)
        nearest = np.minimum(nearest, away)
    # The way back from one spike is not the start of another.
    first = starts - log.demos.step_of_row[starts]
    last = first + log.demos.lengths[log.demos.episode_of_row[starts]] - 1
    around = starts + np.arange(-2 * _SHORT, 2 * _SHORT + 1)[:, None]
    level = middle(values[first + (around - first) % (last - first + 1)])
    outward = (ends > 0) & (np.abs(values[starts] - level) > np.abs(values[starts - 1] - level))
    starts, ends = starts[outward], ends[outward]
    if not starts.size:
        return np.zeros(count, bool)
    # Gusts and contacts surprise the plant too, and two may cancel by chance. So a spike must
    # stand well above the surprises that did not return, of which the very largest are let off.
    edge = (log.demos.history == 1) | ~np.r_[log.follows[1:], False]
    lasting = np.sort(size[~cover(starts, ends + 1, count) & ~edge])
    let_off = int(0.02 * np.sqrt(count) + len(starts) / 10) + 1
    limit = max(_SPIKE, 2 * lasting[-min(let_off, len(lasting))]) if lasting.size else np.inf
    sure = np.minimum(size[starts], 1.5 * size[ends]) > limit
    cells = cover(starts[sure], ends[sure], count)
    if sure.sum() >= 3:  # Then a first or last row, with one neighbour, gets no benefit of doubt.
        alone = np.flatnonzero(edge & jumps & (size > limit) & ~cover(starts, ends + 1, count))
        cells[alone - (log.demos.history[alone] == 1)] = True
    return cells


def _action_spikes(log: Log, plant: Plant, column: int) -> np.ndarray:
    """Scattered extremes, too many for any tail of the noise, that did not move the state."""
    values = log.values[:, column]
    distance = np.abs(values - plant.centre[column])
    spread = np.quantile(distance[log.sample(log.follows)], 0.9) / 1.645
    cells = (distance > 6 * spread) & (log.demos.history >= 0)
    rows = np.flatnonzero(cells[:-1] & log.follows[1:])
    if len(rows) < max(5, np.sum((distance > 3.5 * spread) & ~cells)):
        return np.zeros_like(cells)
    calm = log.hide(_with_neighbours(log, cells[:, None] & (np.arange(len(log.source)) == column)))
    if not calm.plant:
        return np.zeros_like(cells)
    raw_size, calm_size = (
        np.abs(calm.plant.surprise(each.values[rows], log.values[rows + 1])[:, : log.n]).max(1)
        for each in (log, calm)
    )
    cells[rows[raw_size < calm_size]] = False
    return cells & (np.mean(calm_size < 0.5 * raw_size) > 0.7)


def _dropouts(log: Log, plant: Plant, column: int, sample: np.ndarray) -> np.ndarray:
    """One number, often 0, that a signal drops to and returns from with no regard to the plant."""
    values = log.values[:, column]
    levels, counts = np.unique(values[sample], return_counts=True)
    cells = np.zeros(len(values), bool)
    if counts.max() < 5 or np.sum(counts > counts.max() / 4) > 1:
        return cells
    suspect = _with_neighbours(log, (values == levels[counts.argmax()])[:, None])
    starts, ends = _runs_in_episodes(log, suspect[:, 0] & (log.demos.history >= 0))
    inside = log.follows[starts] & np.r_[log.follows, False][ends]
    inside[inside] = log.steps[ends[inside], : log.n].any(1)  # Or else it is a pause.
    starts, ends = starts[inside], ends[inside]
    if len(starts) < 5:
        return cells
    entry = plant.surprise(log.values[starts - 1], log.values[starts])[:, column]
    if np.median(np.abs(entry)) < 1:
        return cells
    before = log.values[ends - 1]
    calm = before.copy()
    # Other columns that dropped to the same number are restored along with this one.
    dropped = before == levels[counts.argmax()]
    share = ((ends - starts) / (ends - starts + 1))[:, None]
    calm[dropped] = ((1 - share) * log.values[starts - 1] + share * log.values[ends])[dropped]
    judges = slice(column, column + 1) if column < log.n else slice(log.n)
    raw_size, calm_size = (
        np.log1p((plant.surprise(rows, log.values[ends])[:, judges] ** 2).sum(1))
        for rows in (before, calm)
    )
    gain = raw_size - calm_size
    if gain.mean() > max(0.3, 4.5 * gain.std() / np.sqrt(len(gain) - 1)):
        return suspect[:, 0] & (log.demos.history >= 0)
    return cells

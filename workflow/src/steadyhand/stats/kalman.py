"""A Kalman filter for one series in many runs, whose rows may be missing or censored.

The series is the sum of an ARMA process, in Harvey's form, and of terms that only decay. The filter
is exact, also where MA roots lie on the unit circle. A censored row is the one approximation: the
state after it is replaced by the Gaussian of the same mean and covariance.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from steadyhand.compiling import compiled

EXACT, ABOVE, BELOW, MISSING = 0, 1, -1, 2  # What a row says of the series: ABOVE, "at least this".

Array = np.ndarray


class Process(NamedTuple):
    feedback: Array  # (r,) of the ARMA part.
    loading: Array  # (r,)
    poles: Array  # One for each decaying term.
    initial: Array  # (2, size, size): the state's covariance in a fresh and in a resumed run.
    early: Array  # (rows, size): variance added in the first rows of a run.
    blind: (
        Array  # (rows, size, size): covariance added in the first rows of a run and after each gap.
    )


class Layout(NamedTuple):
    """Runs with no missing or censored row have the same gains, so only the longest finds them."""

    kinds: Array  # (rows,)
    history: Array  # (rows,): the rows since the last gap.
    runs: Array  # (runs, 5): first row, length, first slot of gains, finds them, resumed.
    slots: int


def lay_out(kinds: Array, history: Array, starts: Array, resumed: Array) -> Layout:
    lengths = np.diff(starts, append=len(kinds))
    irregular = np.logical_or.reduceat(kinds != EXACT, starts)
    pattern = np.where(irregular, 2 + np.arange(len(starts)), resumed)
    order = np.lexsort((-lengths, pattern))
    finds = np.diff(pattern[order], prepend=-1) > 0
    sizes = lengths[order][finds]
    slot = (np.cumsum(sizes) - sizes)[np.cumsum(finds) - 1]
    runs = np.column_stack([starts[order], lengths[order], slot, finds, resumed[order]])
    return Layout(kinds, history, runs.astype(np.int64), int(sizes.sum()))


@dataclass(frozen=True, eq=False)
class Filtered:
    """Each array is (series, rows), and zero in missing rows."""

    z: Array  # The row's distance from its forecast, in the forecast's standard deviations.
    misfit: Array  # z²/2, or minus the log probability of a censored row.
    pull: Array  # The misfit's first derivative in z.
    bend: Array  # Its second.
    log_std: Array  # Of the forecast, in exact rows.
    gains: Array  # (series, slots, size + 3): the gain, 1/std, log std and bend.
    process: Process
    layout: Layout

    def whiten(self, columns: Array) -> Array:
        """How the first series' `z` moves with it, along each of the columns (rows, k)."""
        feedback, _, poles = self.process[:3]
        columns = np.ascontiguousarray(columns)
        return _whiten(columns, self.layout.runs, feedback, poles, self.gains[0])

    def transposed(self, slopes: Array) -> Array:
        """Carry slopes in `z` back to slopes in the series."""
        feedback, _, poles = self.process[:3]
        return _transposed(slopes, self.layout.runs, feedback, poles, self.gains)


def run_filter(series: Array, process: Process, layout: Layout) -> Filtered:
    """Filter each row of `series` (series, rows)."""
    rows = np.zeros((5, *series.shape))
    gains = np.empty((len(series), layout.slots, process.initial.shape[1] + 3))
    _filter(np.ascontiguousarray(series), *layout[:3], *process, rows, gains)
    z, misfit, pull, bend, log_std = rows
    return Filtered(z, misfit, pull, bend, log_std, gains, process, layout)


@compiled(fastmath=True)
def _filter(
    series: Array,
    kinds: Array,
    history: Array,
    runs: Array,
    feedback: Array,
    loading: Array,
    poles: Array,
    initial: Array,
    early: Array,
    blind: Array,
    out: Array,
    gains: Array,
) -> None:
    r, size = len(feedback), initial.shape[1]
    mean, spread, scratch = np.empty(size), np.empty((size, size)), np.empty((2, size))
    moves, source = np.zeros((3, size)), np.arange(size)  # Keep, feedback and loading.
    for i in range(size):
        if i < r:
            moves[0, i], moves[1, i], moves[2, i] = i < r - 1, feedback[i], loading[i]
            source[i] = min(i + 1, r - 1)
        else:
            moves[0, i] = poles[i - r]
    for member in range(len(series)):
        table = gains[member]
        for run in range(len(runs)):
            first, length, slot, finds = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
            for i in range(size):
                mean[i] = 0.0
                for j in range(size if finds else 0):
                    spread[i, j] = initial[runs[run, 4], i, j]
            for step in range(length):
                row, at, kind = first + step, slot + step, kinds[first + step]
                if finds:
                    for i in range(size):
                        spread[i, i] += early[step, i] if step < len(early) else 0.0
                        for j in range(size if history[row] < len(blind) else 0):
                            spread[i, j] += blind[history[row], i, j]
                    _find_gain(spread, r, table, at)
                forecast = mean[0]
                for i in range(r, size):
                    forecast += mean[i]
                z = (series[member, row] - forecast) * table[at, size]
                misfit, pull, bend = 0.5 * z * z, z, 1.0
                if kind == MISSING:
                    z = misfit = pull = bend = 0.0
                elif kind == EXACT:
                    out[4, member, row] = table[at, size + 1]
                else:
                    misfit, pull, bend = _beyond(kind * z)
                    pull *= kind
                out[0, member, row], out[1, member, row] = z, misfit
                out[2, member, row], out[3, member, row] = pull, bend
                lead = mean[0] + table[at, 0] * pull
                for i in range(r - 1):
                    mean[i] = feedback[i] * lead + mean[i + 1] + table[at, i + 1] * pull
                mean[r - 1] = feedback[r - 1] * lead
                for i in range(r, size):
                    mean[i] = poles[i - r] * (mean[i] + table[at, i] * pull)
                if finds:
                    table[at, size + 2] = bend
                    _advance(spread, table, at, moves, source, scratch)


@compiled(fastmath=True, inline="always")
def _find_gain(spread: Array, r: int, table: Array, at: int) -> None:
    size, variance = len(spread), 0.0
    for i in range(size):
        table[at, i] = spread[i, 0]
        for j in range(r, size):
            table[at, i] += spread[i, j]
        variance += table[at, i] if i == 0 or i >= r else 0.0
    precision = 1 / math.sqrt(max(variance, 1e-12))
    for i in range(size):
        table[at, i] *= precision
    table[at, size], table[at, size + 1] = precision, -math.log(precision)


@compiled(fastmath=True, inline="always")
def _advance(
    spread: Array, table: Array, at: int, moves: Array, source: Array, scratch: Array
) -> None:
    """Learn from a row, then `x'[i] = keep[i]·x[source[i]] + feedback[i]·x[0] + draw`."""
    size, bend = len(spread), table[at, len(spread) + 2]
    lead = spread[0, 0] - bend * table[at, 0] * table[at, 0]
    for i in range(size):
        scratch[0, i] = moves[0, i] * table[at, source[i]]
        with_lead = moves[0, i] * spread[0, source[i]] - bend * table[at, 0] * scratch[0, i]
        scratch[1, i] = with_lead + 0.5 * moves[1, i] * lead
    for i in range(size):  # Only the upper triangle is read, and each entry before it is replaced.
        for j in range(i, size):
            kept = moves[0, i] * moves[0, j] * spread[source[i], source[j]]
            kept -= bend * scratch[0, i] * scratch[0, j]
            fed = moves[1, i] * scratch[1, j] + moves[1, j] * scratch[1, i]
            spread[i, j] = spread[j, i] = kept + fed + moves[2, i] * moves[2, j]


@compiled
def _beyond(z: float) -> tuple[float, float, float]:
    """`-log P(Z > z)` for a standard normal, and its two derivatives."""
    if z > 30:  # The probability underflows, and the asymptote is as good.
        return 0.5 * z * z + math.log(z * math.sqrt(2 * math.pi)), z + 1 / z, 1 - 1 / z**2
    tail = 0.5 * math.erfc(z / math.sqrt(2))
    hazard = math.exp(-0.5 * z * z) / math.sqrt(2 * math.pi) / tail
    return -math.log(tail), hazard, hazard * (hazard - z)


@compiled(fastmath=True)
def _whiten(columns: Array, runs: Array, feedback: Array, poles: Array, table: Array) -> Array:
    r, size, width = len(feedback), len(feedback) + len(poles), columns.shape[1]
    out, mean, lead = np.empty_like(columns), np.empty((size, width)), np.empty(width)
    for run in range(len(runs)):
        mean.fill(0.0)
        for step in range(runs[run, 1]):
            row, at = runs[run, 0] + step, runs[run, 2] + step
            precision, bend = table[at, size], table[at, size + 2]
            for k in range(width):
                out[row, k] = (columns[row, k] - mean[0, k]) * precision
            for i in range(r, size):
                for k in range(width):
                    out[row, k] -= mean[i, k] * precision
            gain = table[at, 0] * bend
            for k in range(width):
                lead[k] = mean[0, k] + gain * out[row, k]
            for i in range(r - 1):
                weight, gain = feedback[i], table[at, i + 1] * bend
                for k in range(width):
                    mean[i, k] = weight * lead[k] + mean[i + 1, k] + gain * out[row, k]
            for k in range(width):
                mean[r - 1, k] = feedback[r - 1] * lead[k]
            for i in range(r, size):
                weight, gain = poles[i - r], table[at, i] * bend
                for k in range(width):
                    mean[i, k] = weight * (mean[i, k] + gain * out[row, k])
    return out


@compiled(fastmath=True)
def _transposed(slopes: Array, runs: Array, feedback: Array, poles: Array, gains: Array) -> Array:
    r, size = len(feedback), len(feedback) + len(poles)
    out, owed = np.empty_like(slopes), np.empty(size)
    for member in range(len(slopes)):
        table = gains[member]
        for run in range(len(runs)):
            owed.fill(0.0)
            for step in range(runs[run, 1] - 1, -1, -1):
                row, at = runs[run, 0] + step, runs[run, 2] + step
                lead = through = 0.0
                for i in range(r - 1, -1, -1):
                    lead += feedback[i] * owed[i]
                    owed[i] = owed[i - 1] if i else lead
                    through += table[at, i] * owed[i]
                for i in range(r, size):
                    owed[i] *= poles[i - r]
                    through += table[at, i] * owed[i]
                slope = (slopes[member, row] + table[at, size + 2] * through) * table[at, size]
                out[member, row] = slope
                owed[0] -= slope
                for i in range(r, size):
                    owed[i] -= slope
    return out


@compiled(fastmath=True)
def recur(values: Array, steps: Array, weights: Array, backwards: bool) -> Array:
    """`out[t] = values[t] + Σ weights[j]·out[t-1-j]` within each run, or its transpose."""
    out = values.copy()
    for count in range(len(steps)):
        row = len(steps) - 1 - count if backwards else count
        for j in range(min(steps[row], len(weights))):
            source, target = (row, row - 1 - j) if backwards else (row - 1 - j, row)
            weight = weights[j]
            for k in range(out.shape[1]):
                out[target, k] += weight * out[source, k]
    return out

"""A log part-way through its repairs: the measures that checks share, and the edits they make."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from steadyhand.audit.angles import Angle, unwrap
from steadyhand.audit.finding import Fault
from steadyhand.audit.plant import Plant
from steadyhand.demonstrations import Demonstrations

SAMPLE_ROWS = 4096  # Models are fitted on this many rows, and then applied to all.
_LARGEST = 1e100  # A glitch may be any finite number, and sums of squares must stay finite.
_SIGMAS_AT_90_PERCENT = 1.645


@dataclass(frozen=True, eq=False)
class Log:
    demos: Demonstrations
    origin: np.ndarray  # Each row's place in the log as it was read.
    read: Demonstrations
    angles: tuple[Angle, ...]

    @cached_property
    def values(self) -> np.ndarray:
        """States, then actions, with no wraps in them. Stored by column, as checks read them."""
        plain = unwrap(self.demos, self.angles)
        return np.hstack([plain.states, plain.actions]).T.copy().clip(-_LARGEST, _LARGEST).T

    @cached_property
    def source(self) -> np.ndarray:
        """Each column's place among the log's own states and actions."""
        n, m = self.demos.states.shape[1], self.demos.actions.shape[1]
        cosines = [angle.column for angle in self.angles if angle.cut is None and not angle.action]
        return np.array([*range(n), *cosines, *range(n, n + m)])

    @property
    def n(self) -> int:
        """How many columns are states."""
        return len(self.source) - self.demos.actions.shape[1]

    @cached_property
    def follows(self) -> np.ndarray:
        """Whether each row comes one step after the row before, and both were observed."""
        return self.demos.history > 0

    @cached_property
    def steps(self) -> np.ndarray:
        """Each row less the row before, or zero where it does not follow."""
        steps = np.zeros_like(self.values)
        np.subtract(self.values[1:], self.values[:-1], out=steps[1:], where=self.follows[1:, None])
        return steps

    @cached_property
    def pace(self) -> np.ndarray:
        """The size of each column's ordinary step when it moves; infinite if it never does."""
        sizes = np.sort(np.abs(self.steps[self.sample(self.follows)]).T)
        moves = (sizes > 0).sum(1)
        if not moves.any():
            return np.full(len(moves), np.inf)
        ninetieth = sizes[np.arange(len(moves)), -1 - moves // 10]
        return np.where(moves > 0, ninetieth / _SIGMAS_AT_90_PERCENT, np.inf)

    @property
    def moving(self) -> np.ndarray:
        return np.isfinite(self.pace)

    @cached_property
    def plant(self) -> Plant | None:
        return self.fit_plant(self.follows)

    def fit_plant(self, where: np.ndarray) -> Plant | None:
        rows = self.sample(where & self.follows)
        return Plant.fit(self.values[rows - 1], self.steps[rows], self.pace, self.n)

    @cached_property
    def surprises(self) -> np.ndarray:
        """The plant's surprise at each state, or zero where the row does not follow."""
        surprises = np.zeros_like(self.values[:, : self.n])
        if self.plant:
            surprises[1:] = self.plant.surprise(self.values[:-1], self.values[1:])[:, : self.n]
            surprises[~self.follows] = 0
        return surprises

    def sample(self, where: np.ndarray) -> np.ndarray:
        """Some of these rows, chosen by their contents so that the episodes' order has no part."""
        return where.nonzero()[0][self.choose(where.nonzero()[0])]

    def choose(self, rows: np.ndarray) -> np.ndarray:
        """The places in `rows` of a sample of them."""
        if len(rows) <= SAMPLE_ROWS:
            return np.arange(len(rows))
        return np.argpartition(self._hashes[rows], SAMPLE_ROWS)[:SAMPLE_ROWS]

    @cached_property
    def _hashes(self) -> np.ndarray:
        hashes = self.demos.step_of_row.astype(np.uint64)
        for column in self.values.T:
            hashes = (hashes ^ column.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        return hashes

    def name(self, column: int) -> str:
        return (self.demos.state_names + self.demos.action_names)[self.source[column]]

    def fault(self, kind: str, seen: str, rows: Any, columns: Any = (), **rest: Any) -> Fault:
        return Fault(kind, seen, self.origin[rows], tuple(map(self.name, columns)), **rest)

    def edit(self, **fields: Any) -> Self:
        return replace(self, demos=replace(self.demos, **fields))

    def keep(self, kept: np.ndarray, borders: np.ndarray | None = None) -> Self:
        """Only these rows, with a new episode at each border. A row left out leaves a gap."""
        rows, first = np.flatnonzero(kept), self.demos.step_of_row == 0
        episode = np.cumsum(first if borders is None else first | borders)[rows]
        lengths = np.diff(np.flatnonzero(np.diff(episode, prepend=-1)), append=len(rows))
        demos = replace(self.demos, ticks=self.demos.tick_of_row).regroup(rows, lengths)
        return replace(self, demos=demos, origin=self.origin[rows]).retime(0)

    def retime(self, extra: np.ndarray | int) -> Self:
        """With `extra` more steps on the clock just before each row."""
        demos = replace(self.demos, ticks=self.demos.tick_of_row + np.cumsum(extra))
        gaps = (demos.tick_of_row != demos.step_of_row).any()
        return self.edit(ticks=demos.tick_of_row if gaps else None)

    def hide(self, cells: np.ndarray) -> Self:
        """Mark the rows of these cells as unobserved, and fill the cells from their neighbours."""
        demos, rows = self.demos, np.arange(len(cells))
        table, n = np.hstack([demos.states, demos.actions]), demos.states.shape[1]
        wrapping = {angle.column + n * angle.action for angle in self.angles}
        for column in np.flatnonzero(cells.any(0)):
            bad, values = np.flatnonzero(cells[:, column]), table[:, self.source[column]]
            before = np.maximum.accumulate(np.where(cells[:, column], -1, rows))[bad]
            after = np.minimum.accumulate(np.where(cells[:, column], len(rows), rows)[::-1])
            after = after[::-1][bad]
            start = bad - demos.step_of_row[bad]
            before = np.where(before < start, after, before)
            after = np.where(
                after < start + demos.lengths[demos.episode_of_row[bad]], after, before
            )
            share = (bad - before) / np.maximum(after - before, 1)
            if self.source[column] in wrapping:
                share = share.round()
            values[bad] = values[before] + share * (values[after] - values[before])
        observed = (demos.history >= 0) & ~cells.any(1)
        return self.edit(states=table[:, :n], actions=table[:, n:], observed=observed)


# What a check saw, and the log after its repair.
Outcome = tuple[Fault, Log] | None


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each run of true values, and the row after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def cover(starts: np.ndarray, ends: np.ndarray, rows: int) -> np.ndarray:
    """A mask of the rows in these runs."""
    opened = np.bincount(starts, minlength=rows + 1) - np.bincount(ends, minlength=rows + 1)
    return np.cumsum(opened[:rows]) > 0

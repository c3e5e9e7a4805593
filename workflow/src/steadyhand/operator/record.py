"""A log as the likelihood reads it: scaled, with a row for every step, in runs dealt into folds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.holds import fill_gaps, find_holds
from steadyhand.operator.stops import find_keys, find_stops
from steadyhand.operator.surprises import Forecast
from steadyhand.seeds import stream
from steadyhand.stats.episodes import count_within, cut_into_stretches, shuffled_order
from steadyhand.stats.kalman import ABOVE, BELOW, EXACT, MISSING, Layout, lay_out
from steadyhand.stats.scaling import Units
from steadyhand.training.search import FOLDS

_LONGEST_RUN = 512
# After a cut or a gap, the state has been moved by noise that the filter never saw. So the first
# rows there only inform the filter, and are not scored.
_WARM_UP, _AFTER_GAP = 8, 2
_MOST_SKIPPED = 0.8
_FORECAST_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Frame:
    """What turns demonstrations into a record. One log's frame serves for others like it."""

    states: Units
    actions: Units
    stops: np.ndarray  # (2, m), in the log's units.
    holds: np.ndarray  # (m,): whether exact repeats in the column are held actions.
    step_seconds: float | None
    forecast: Forecast | None = None
    unscored: int | None = None  # Rows after each gap. None leaves it to each record.

    @property
    def plain(self) -> bool:
        """Whether every logged action is taken at face value."""
        return self.forecast is None

    @property
    def policy_units(self) -> dict[str, Any]:
        """The fields that make a `Policy` work in the log's own units."""
        return {
            "state_offset": self.states.offset,
            "state_scale": self.states.scale,
            "action_offset": self.actions.offset,
            "action_scale": self.actions.scale,
        }

    def scaled(self, actions: np.ndarray | float) -> np.ndarray:
        return (actions - self.actions.offset) / self.actions.scale

    def record(self, grid: Demonstrations, resumed: np.ndarray, held: np.ndarray) -> Record:
        """`grid` comes from `fill_gaps`."""
        kinds = np.full(grid.actions.shape, EXACT, np.int8)
        kinds[held & self.holds] = MISSING
        kinds[grid.actions <= self.stops[0]], kinds[grid.actions >= self.stops[1]] = BELOW, ABOVE
        kinds[grid.history < 0] = MISSING
        states, actions = self.states(grid.states), self.scaled(grid.actions)
        return Record(self, states, actions, kinds, grid.history, grid.lengths, resumed)


@dataclass(frozen=True, eq=False)
class Record:
    frame: Frame
    states: np.ndarray  # (rows, n), float32
    actions: np.ndarray  # (rows, m)
    kinds: np.ndarray  # (rows, m), as in `stats.kalman`.
    history: np.ndarray  # As in `Demonstrations`.
    lengths: np.ndarray  # (runs,)
    resumed: np.ndarray  # (runs,): whether the run begins in the middle of an episode.
    first_run: int = 0  # Its place in the whole record, which decides the folds.
    _layouts: dict[int, Layout] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.states)

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def steps(self) -> np.ndarray:
        return np.arange(len(self)) - self.each_row(self.starts)

    @cached_property
    def folds(self) -> np.ndarray:
        """The fold that holds each row out."""
        return self.each_row((self.first_run + np.arange(len(self.lengths))) % FOLDS)

    @cached_property
    def unscored(self) -> int:
        """The rows after each gap that are skipped. A bias beats having no rows."""
        if self.frame.unscored is not None:
            return self.frame.unscored
        after_gap = self.history < np.minimum(_AFTER_GAP, self.steps)
        return 0 if np.mean(after_gap[self.history >= 0]) > _MOST_SKIPPED else _AFTER_GAP

    @cached_property
    def counted(self) -> np.ndarray:
        """One for the rows that are scored, zero for those that only warm the filter up."""
        warm_up = np.minimum(_WARM_UP, self.lengths // 4) * self.resumed
        after_gap = self.history < np.minimum(self.unscored, self.steps)
        return 1.0 * (self.frame.plain | ((self.steps >= self.each_row(warm_up)) & ~after_gap))

    @cached_property
    def switches(self) -> np.ndarray:
        """The keys among continuous actions. They change by decision, and have no wobble."""
        keys = find_keys(self.actions[self.history >= 0])
        return keys & ~keys.all()

    @cached_property
    def linear_features(self) -> np.ndarray:
        """The states and a constant."""
        return np.c_[self.states, np.ones(len(self))]

    @cached_property
    def surprises(self) -> np.ndarray:
        assert self.frame.forecast is not None
        if len(parts := self.batches(_FORECAST_ROWS)) > 2:  # The forecast's features are wide.
            return np.vstack([part.surprises for part in parts])
        return self.frame.forecast.surprises(self.states, self.actions, self.history)

    def forecast(self, seed: int) -> Forecast:
        rows = self.sample(_FORECAST_ROWS)
        return self.frame.forecast or Forecast.fit(
            rows.states, rows.actions, rows.history, stream(seed, "forecast")
        )

    def each_row(self, of_runs: np.ndarray) -> np.ndarray:
        return np.repeat(of_runs, self.lengths, axis=-1)

    def each_run(self, of_rows: np.ndarray) -> np.ndarray:
        """Sums over the runs, along the last axis."""
        return np.add.reduceat(of_rows, self.starts, axis=-1)

    def layout(self, column: int) -> Layout:
        if column not in self._layouts:
            kinds, since = np.ascontiguousarray(self.kinds[:, column]), np.maximum(self.history, 0)
            self._layouts[column] = lay_out(kinds, since, self.starts, self.resumed)
        return self._layouts[column]

    def runs(self, first: int, end: int) -> Self:
        if end - first == len(self.lengths):
            return self
        rows = slice(self.starts[first], self.starts[first] + self.lengths[first:end].sum())
        return replace(
            self,
            **{
                name: getattr(self, name)[rows]
                for name in ("states", "actions", "kinds", "history")
            },
            lengths=self.lengths[first:end],
            resumed=self.resumed[first:end],
            first_run=self.first_run + first,
        )

    def sample(self, rows: int) -> Self:
        """The first runs, which are a random sample, up to about this many rows."""
        return self.runs(0, count_within(self.lengths, rows))

    def batches(self, rows: int) -> list[Self]:
        wanted = np.linspace(0, len(self), -(-len(self) // rows) + 1)
        return [self.runs(*ends) for ends in pairwise(np.unique(self.starts.searchsorted(wanted)))]


def make_record(demos: Demonstrations, bounds: Bounds | None, seed: int, plain: bool) -> Record:
    """With `plain`, every logged action is taken at face value, as cloning takes it."""
    grid, resumed = fill_gaps(demos.select(shuffled_order(demos, seed)))
    longest = _LONGEST_RUN
    if len(grid) < FOLDS:
        longest = int(np.clip(len(grid.states) // (2 * FOLDS), 1, longest))
    runs = cut_into_stretches(grid, longest)
    resumed = (grid.step_of_row[runs.starts] > 0) | resumed[grid.episode_of_row[runs.starts]]
    order = stream(seed, "runs").permutation(len(runs))
    grid, resumed = runs.select(order), resumed[order]

    held: np.ndarray = np.zeros_like(grid.actions, bool)
    stops = np.outer([-np.inf, np.inf], np.ones(held.shape[1]))
    if not plain:
        held, stops = find_holds(grid.actions, grid.history), find_stops(grid.actions)
    # Noise can carry a logged action far past the bounds, but not the policy.
    action_units = Units.standard(np.clip(grid.actions, *(bounds or (-np.inf, np.inf))))
    frame = Frame(
        Units.standard(grid.states), action_units, stops, np.asarray(held.any(0)), grid.step_seconds
    )
    record = frame.record(grid, resumed, held)
    return (
        record if plain else replace(record, frame=replace(frame, forecast=record.forecast(seed)))
    )

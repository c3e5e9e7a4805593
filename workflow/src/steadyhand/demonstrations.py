"""Episodes of states and the actions recorded in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from steadyhand.arrays import as_numbers, by_name, default_names, labels_of
from steadyhand.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Demonstrations:
    """All rows stacked in episode order, with each episode's length."""

    states: np.ndarray  # (rows, n), float64
    actions: np.ndarray  # (rows, m), float64
    lengths: np.ndarray  # (episodes,), int64
    state_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # What a reader inferred or left out, in plain words.
    step_seconds: float | None = None  # The length of a step, where the log has a clock.
    # (rows,) Each row's step on its episode's clock. A jump means lost rows; None, that none are.
    ticks: np.ndarray | None = None
    # (rows,) False where a row holds stand-ins for what was not really seen. None: all were.
    observed: np.ndarray | None = None
    groups: tuple[str, ...] = ()  # Who or what made each episode, where the log says.
    episode_names: tuple[str, ...] = ()  # The log's own ids or file names, for messages.

    def __post_init__(self) -> None:
        object.__setattr__(self, "lengths", np.asarray(self.lengths, dtype=np.int64))
        if self.lengths.size == 0:
            raise InputError("there are no episodes")
        if self.lengths.min() < 1:
            raise InputError(f"episode {self.lengths.argmin()} has no rows")
        for role in ("state", "action"):
            table, names = getattr(self, f"{role}s"), tuple(getattr(self, f"{role}_names"))
            values = np.ascontiguousarray(_as_rows(table, f"the {role}s", _columns(table, names)))
            names = names or _columns(table, ()) or default_names(role, values.shape[1])
            self._check(values, names, role)
            object.__setattr__(self, f"{role}s", values)
            object.__setattr__(self, f"{role}_names", names)
        self._check_time()
        for name in ("groups", "episode_names"):
            if (count := len(getattr(self, name))) not in (0, len(self)):
                raise InputError(f"{count} {name} for {len(self)} episodes")

    def _check_time(self) -> None:
        if self.step_seconds is not None and not 0 < self.step_seconds < np.inf:
            raise InputError(f"step_seconds must be above 0, not {self.step_seconds!r}")
        for name, kind in (("ticks", np.int64), ("observed", np.bool_)):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, np.asarray(getattr(self, name), kind))
                if getattr(self, name).shape != (len(self.states),):
                    raise InputError(f"{name} needs one value for each of {len(self.states)} rows")
        if self.ticks is not None:
            stalls = (np.diff(self.ticks) < 1) & (self.step_of_row[1:] > 0)
            if stalls.any():
                episode = self.episode_of_row[stalls.argmax()]
                raise InputError(f"episode {episode}: ticks must rise from row to row")

    def _check(self, values: np.ndarray, names: tuple[str, ...], role: str) -> None:
        if len(values) != self.lengths.sum():
            raise InputError(f"{len(values)} {role} rows for episodes of {self.lengths.sum()} rows")
        if len(names) != values.shape[1] or len(set(names)) != len(names):
            raise InputError(f"the {values.shape[1]} {role} columns need one distinct name each")
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(
                f"episode {self.episode_of_row[row]}, row {self.step_of_row[row]}, "
                f"column {names[column]}: {values[row, column]} is not a finite number"
            )

    @classmethod
    def from_episodes(
        cls,
        episodes: Iterable[tuple[ArrayLike, ArrayLike]],
        state_names: Sequence[str] = (),
        action_names: Sequence[str] = (),
    ) -> Self:
        """Stack `(states, actions)` pairs. A final state that has no action is dropped.

        The columns of data frames are matched by name, and give the names unless these are given.
        """
        try:
            pairs = [(states, actions) for states, actions in episodes]
        except (TypeError, ValueError) as error:
            raise InputError(f"episodes must be (states, actions) pairs: {error}") from error
        if not pairs:
            raise InputError("there are no episodes")
        states, state_names = _aligned([pair[0] for pair in pairs], tuple(state_names), "state")
        actions, action_names = _aligned([pair[1] for pair in pairs], tuple(action_names), "action")
        lengths = np.array([len(rows) for rows in actions])
        for number, (rows, length) in enumerate(zip(states, lengths, strict=True)):
            if len(rows) - length not in (0, 1):
                raise InputError(f"episode {number} has {len(rows)} states for {length} actions")
            states[number] = rows[:length]
        return cls(np.vstack(states), np.vstack(actions), lengths, state_names, action_names)

    def __getitem__(self, episodes: Any) -> Any:
        """One episode's `(states, actions)`, as in a loop, or several episodes, as by `select`."""
        chosen = self.select(episodes)
        is_one = not isinstance(episodes, slice) and np.ndim(episodes) == 0
        return (chosen.states, chosen.actions) if is_one else chosen

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise TypeError("Demonstrations hold two tables; take their .states or .actions")

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for start, length in zip(self.starts, self.lengths, strict=True):
            yield self.states[start : start + length], self.actions[start : start + length]

    def __repr__(self) -> str:
        return (
            f"Demonstrations({len(self)} episodes, {len(self.states)} rows, "
            f"{self.states.shape[1]} state and {self.actions.shape[1]} action columns)"
        )

    @cached_property
    def starts(self) -> np.ndarray:
        """Each episode's first row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def episode_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def step_of_row(self) -> np.ndarray:
        return np.arange(self.lengths.sum()) - np.repeat(self.starts, self.lengths)

    @cached_property
    def tick_of_row(self) -> np.ndarray:
        """The steps since the episode's first row, lost ones included."""
        if self.ticks is None:
            return self.step_of_row
        return self.ticks - np.repeat(self.ticks[self.starts], self.lengths)

    @cached_property
    def history(self) -> np.ndarray:
        """How many rows lead up to each with no border or gap between; -1 if it is unobserved."""
        seen = np.ones(len(self.states), bool) if self.observed is None else self.observed
        follows = np.r_[False, (np.diff(self.tick_of_row) == 1) & seen[:-1]]
        rows = np.arange(len(seen))
        return np.where(seen, rows - np.maximum.accumulate(np.where(follows, 0, rows)), -1)

    def rows_with_history(self, lag: int) -> np.ndarray:
        """The rows `t` for which row `t - lag` really is `lag` steps earlier in the episode."""
        rows = np.flatnonzero(self.history >= lag)
        if rows.size == 0:
            raise InputError(
                f"a lag of {lag} needs an episode of at least {lag + 1} rows in a row, "
                f"but the longest has {self.history.max() + 1}"
            )
        return rows

    def select(self, episodes: ArrayLike | slice) -> Self:
        """The episodes with these numbers, in this order."""
        try:
            index = episodes if isinstance(episodes, slice) else np.ravel(episodes)
            chosen = np.arange(len(self))[index]
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(f"cannot choose among {len(self)} episodes: {error}") from error
        lengths = self.lengths[chosen]
        shift = self.starts[chosen] - (np.cumsum(lengths) - lengths)
        return self.regroup(np.arange(lengths.sum()) + np.repeat(shift, lengths), lengths)

    def regroup(self, rows: np.ndarray, lengths: np.ndarray) -> Self:
        """These rows as episodes of these lengths, each in the group of its first row."""
        sources = self.episode_of_row[rows[np.cumsum(lengths) - lengths]]
        return replace(
            self,
            states=self.states[rows],
            actions=self.actions[rows],
            lengths=lengths,
            ticks=None if self.ticks is None else self.ticks[rows],
            observed=None if self.observed is None else self.observed[rows],
            groups=tuple(self.groups[source] for source in sources) if self.groups else (),
            episode_names=tuple(self.episode_names[at] for at in sources if self.episode_names),
        )

    def unbroken(self) -> Self:
        """The observed rows, with an episode for each run that no gap breaks."""
        if self.ticks is None and self.observed is None:
            return self
        rows = self.rows_with_history(0)
        lengths = np.diff(np.flatnonzero(self.history[rows] == 0), append=len(rows))
        return replace(self.regroup(rows, lengths), ticks=None, observed=None)


def _columns(table: Any, names: tuple[str, ...]) -> tuple[str, ...]:
    """The labels to take from a data frame. Names that it does not hold at all rename its own."""
    labels = labels_of(table) if getattr(table, "ndim", 2) == 2 else ()
    return names if set(names) & set(labels) else labels


def _aligned(
    tables: list[Any], names: tuple[str, ...], role: str
) -> tuple[list[np.ndarray], tuple[str, ...]]:
    """Each episode's table with the same columns in the same order, and the columns' names."""
    columns = next(filter(None, (_columns(table, names) for table in tables)), ())
    arrays: list[np.ndarray] = []
    for number, table in enumerate(tables):
        own = _columns(table, names)
        arrays.append(_as_rows(table, f"episode {number}'s {role}s", columns if own else ()))
        width, first = len(own) or arrays[-1].shape[1], arrays[0].shape[1]
        if width != first:
            raise InputError(
                f"episode {number} has {width} {role} columns, but episode 0 has {first}"
            )
    return arrays, names or columns


def _as_rows(values: Any, what: str, columns: tuple[str, ...]) -> np.ndarray:
    rows = by_name(values, columns, what) if columns else as_numbers(values, what)
    if rows.ndim == 1:
        rows = rows[:, None]
    if rows.ndim != 2 or rows.shape[1] == 0:
        raise InputError(f"{what} have shape {rows.shape}, not (rows, columns)")
    return rows

"""Finding the episodes in a table, and the order of the rows in each."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.cells import as_clock, as_floats
from steadyhand.readers.log_file import LogFile, Table

_ASK = "name the episode column, or several that together tell episodes apart, with --episode"


@dataclass(frozen=True)
class Markers:
    """The keys that say where episodes begin and end."""

    ids: list[str] = field(default_factory=list)
    clocks: list[str] = field(default_factory=list)  # Step numbers, then times.
    ends: list[str] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)
    successors: dict[str, str] = field(default_factory=dict)  # A state's key: its next state's.

    @property
    def number_keys(self) -> list[str]:
        return [*self.clocks, *self.ends, *self.starts, *self.successors, *self.successors.values()]


@dataclass
class Episodes:
    order: np.ndarray  # The table's rows, in episode order.
    lengths: np.ndarray
    labels: list[str]
    clock: np.ndarray | None  # For each row of the table.
    notes: list[str]


def find_markers(file: LogFile, ids: list[str], used: set[str]) -> Markers:
    if file.layout:
        return Markers(ids)
    # As a state or an action, `t` is more likely a temperature or a throttle than the time.
    scalars = [
        key
        for key, each in file.fields.items()
        if each.width == 1 and each.kind in ("number", "text")
        if not (key in used and key.lower() == "t")
    ]
    episode, session, steps, times, ends, starts = (
        [key for key in scalars if names.called(pattern, key)]
        for pattern in (
            names.EPISODE,
            names.SESSION,
            names.STEP,
            names.CLOCK,
            names.END,
            names.START,
        )
    )
    episode = [key for key in episode if key not in used]
    if ids or episode:
        # Flags are no evidence here: some logs raise `done` on every successful step.
        return Markers(ids or session + episode, steps + times)
    return Markers([], steps + times, ends, starts, _successors(file, used))


def _successors(file: LogFile, used: set[str]) -> dict[str, str]:
    """Pairs such as `obs_0` and `next_obs_0`, or `s` and `s_next`."""
    numbers = {names.words(key): each for key, each in file.fields.items() if each.kind == "number"}
    pairs = {}
    for spelling, successor in numbers.items():
        rest = tuple(word for word in spelling if word != "next")
        state = numbers.get(rest) if rest and rest != spelling else None
        if not state or state.shape != successor.shape or rest[0] in names.ACTION:
            continue
        if state.key in used or rest[0] in names.OBSERVATION:
            pairs[state.key] = successor.key
    return pairs


def split(file: LogFile, table: Table, markers: Markers, one_of_many: bool) -> Episodes:
    """`one_of_many` says that the file lies in a folder of logs, so may well be one episode."""
    key, clock = _first_clock(file, table, markers.clocks)
    ids = {key: table.labels[key] for key in markers.ids}
    if table.episodes is not None and file.layout:
        ids = {file.layout: table.episodes, **ids}
    if not ids:
        return _by_position(table, markers, key, clock, one_of_many)

    codes, labels = _codes(file, ids)
    order = np.argsort(codes, kind="stable")
    notes = [f"Episodes: by {' and '.join(ids)}."]
    if clock is None and np.count_nonzero(np.diff(codes)) >= len(labels):
        notes.append("Episodes were interleaved; rows with the same id were joined in file order.")
    if clock is not None:
        within = np.diff(codes[order]) == 0
        shuffled = (np.diff(clock[order])[within] < 0).any()
        if shuffled:
            order = np.lexsort((clock, codes))
            notes.append(f"Rows were sorted by {key}.")
        ticks = np.diff(clock[order])
        # A coarse clock may repeat a time, but then it cannot put rows in order.
        if (ties := within & (ticks == 0)).any() and (shuffled or names.called(names.STEP, key)):
            row = order[ties.argmax() + 1]
            raise InputError(
                f"episode {labels[codes[row]]} has {key} {clock[row]:.15g} twice"
                f"{file.locate(row)}; remove the repeat, or {_ASK}"
            )
        notes += _note_on_gaps(ticks[within], key)
    return Episodes(order, np.bincount(codes), labels, clock, notes)


def _first_clock(file: LogFile, table: Table, keys: list[str]) -> tuple[str, np.ndarray | None]:
    for key in keys:
        clock = as_clock(table.numbers[key])
        if clock is None or np.isnan(clock).all():
            continue
        if not np.isfinite(clock).all():
            row = int(np.isfinite(clock).argmin())
            cell = str(table.numbers[key][row])
            raise InputError(f"column {key} has {cell!r:.60}{file.locate(row)}, not a step or time")
        # A `timestep` of 0.02 is a duration, not a count.
        is_duration = names.called(names.STEP, key) and (clock % 1).any()
        if np.ptp(clock) > 0 and not is_duration:
            return key, clock
    return "", None


def _codes(file: LogFile, ids: dict[str, np.ndarray]) -> tuple[np.ndarray, list[str]]:
    """Number the episodes: whole-number ids in their order, other ids as they first appear."""
    combined = np.zeros(1, dtype=np.int64)
    for key, values in ids.items():
        codes, distinct = pd.factorize(values)
        if (codes < 0).any():
            raise InputError(f"column {key} names no episode{file.locate(int(codes.argmin()))}")
        texts = pd.Series(distinct).astype(str)
        if texts.str.fullmatch(r"-?[0-9]{1,18}(\.0*)?").all():
            whole = texts.str.replace(r"\..*", "", regex=True).astype(np.int64)
            codes = np.unique(whole, return_inverse=True)[1][codes]
        _, first, combined = np.unique(
            combined * len(distinct) + codes, return_index=True, return_inverse=True
        )
    parts = [map(str, values[first]) for values in ids.values()]
    return combined, ["/".join(label) for label in zip(*parts, strict=True)]


def _by_position(
    table: Table, markers: Markers, key: str, clock: np.ndarray | None, one_of_many: bool
) -> Episodes:
    order = np.arange(len(next(iter(table.numbers.values()))))
    notes = []
    borders: dict[str, np.ndarray] = {}  # For each kind of evidence, the rows that end an episode.
    if clock is not None:
        spacing = np.diff(np.sort(clock))
        if (np.diff(clock) < 0).any() and spacing.max() < 2.5 * spacing.min():
            order = np.argsort(clock)  # One even sequence of distinct values is one run, shuffled.
            notes.append(f"Rows were sorted by {key}.")
        else:
            borders[f"restarts of {key}"] = _restarts(clock, key)
    for flag in markers.ends + markers.starts:
        values = as_floats(table.numbers[flag]).ravel()[order]
        if not np.isfinite(values).all():
            raise InputError(f"column {flag} must be true or false in every row")
        raised = values != 0
        if one_of_many:  # A flag that stays up to the end of an episode's file marks its success.
            raised &= ~np.logical_and.accumulate(raised[::-1])[::-1]
        borders[flag] = raised[:-1] if flag in markers.ends else raised[1:]
    if markers.successors:
        flagged = np.any([np.zeros(len(order) - 1, bool), *borders.values()], axis=0)
        name = names.listing(markers.successors.values())
        borders[f"breaks in {name}"] = _breaks(table, markers, order, flagged)

    borders = {evidence: rows for evidence, rows in borders.items() if rows.any()}
    ends = np.any([np.zeros(len(order) - 1, bool), *borders.values()], axis=0)
    lengths = np.diff([0, *(np.flatnonzero(ends) + 1), len(order)])
    if borders:
        notes.insert(0, f"Episodes: by {' and '.join(borders)}.")
    elif one_of_many:
        notes.insert(0, "Episodes: one a file.")
    else:
        notes.insert(0, "Episodes: nothing marks any, so all rows are one (see --episode).")
    if clock is not None:
        notes += _note_on_gaps(np.diff(clock[order])[~ends], key)
    return Episodes(order, lengths, [str(n) for n in range(len(lengths))], clock, notes)


def _restarts(clock: np.ndarray, key: str) -> np.ndarray:
    ticks = np.diff(clock)
    back = ticks <= 0 if names.called(names.STEP, key) else ticks < 0
    # Going back to anywhere but the beginning could as well be rows out of order.
    tick = np.median(ticks[ticks > 0]) if (ticks > 0).any() else 0.0
    if (clock[1:][back] > clock.min() + 1.5 * tick).any():
        raise InputError(f"{key} repeats or runs backwards without restarting; {_ASK}")
    return back


def _breaks(table: Table, markers: Markers, order: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    """The rows whose recorded next state is not the next row's state."""
    breaks = np.zeros(len(order) - 1, bool)
    for key, successor in markers.successors.items():
        state, following = (
            as_floats(table.numbers[each]).reshape(len(order), -1) for each in (key, successor)
        )
        for column in range(state.shape[1]):
            now, expected = state[order[1:], column], following[order[:-1], column]
            breaks |= np.abs(now - expected) > 1e-6 * np.abs(now)  # One may be float32.
    if breaks[~flagged].sum() > max(2, (~flagged).sum() / 2):
        raise InputError(
            f"most rows' {names.listing(markers.successors.values())} is not the state of the "
            "row below; steadyhand needs consecutive steps, not shuffled transitions"
        )
    return breaks


def _note_on_gaps(ticks: np.ndarray, key: str) -> list[str]:
    if ticks.size and ticks.min() > 0 and (ticks > 1.9 * np.median(ticks)).any():
        return [f"There are gaps in {key}; the rows on either side count as consecutive."]
    return []

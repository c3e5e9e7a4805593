"""From described files to checked rows in episode order."""

import logging
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.cells import as_floats
from steadyhand.readers.episodes import Episodes, split
from steadyhand.readers.limits import check_size
from steadyhand.readers.log_file import LogFile, Table, blaming
from steadyhand.readers.lookup import Column
from steadyhand.readers.selection import Selection, Wishes, notes_on_unused, select

logger = logging.getLogger(__name__)


@dataclass
class Rows:
    """A log's states and actions, with what it takes to point back into the log."""

    states: np.ndarray
    actions: np.ndarray  # No columns, if they were not asked for.
    steps: np.ndarray  # The log's own step numbers or times, or else a count from zero.
    lengths: np.ndarray
    labels: list[str]  # One an episode.
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    notes: list[str]


class _Episode(NamedTuple):
    file: str
    label: str
    rows: int


def assemble(files: dict[str, LogFile], wishes: Wishes) -> Rows:
    """`files` maps each file's short name to its description."""
    selections, capacity = _plan(list(files.values()), wishes)
    first = selections[0]
    states = np.empty((capacity, len(first.states)))
    actions = np.empty((capacity, len(first.actions)))
    steps = np.empty(capacity)
    found: list[_Episode] = []
    notes = []
    end = 0
    for done, ((name, file), selection) in enumerate(zip(files.items(), selections, strict=True)):
        with blaming(file.path):
            table = file.load(selection.request)
            if not len(table.numbers[selection.states[0].key]):
                raise InputError("has no rows")
            episodes = split(file, table, selection.markers, one_of_many=len(files) > 1)
            _drop_final_states(table, episodes, selection.actions)
            start, end = end, end + len(episodes.order)
            _fill(states[start:end], selection.states, file, table, episodes)
            _fill(actions[start:end], selection.actions, file, table, episodes)
        steps[start:end] = _steps(episodes)
        more = [
            _Episode(name, *each) for each in zip(episodes.labels, episodes.lengths, strict=True)
        ]
        # A table cut into several files may be cut in the middle of an episode.
        counts_on = selection.markers.ids and start and steps[start] == steps[start - 1] + 1
        if counts_on and more[0].label == found[-1].label:
            more[0] = more[0]._replace(rows=more[0].rows + found.pop().rows)
        found += more
        notes += episodes.notes + table.notes
        del table
        logger.info("Reading", extra={"progress": (done + 1, len(files))})
    pa.default_memory_pool().release_unused()  # Or Arrow keeps as much again for the whole fit.
    return Rows(
        states[:end],
        actions[:end],
        steps[:end],
        np.array([episode.rows for episode in found]),
        _labels(found),
        tuple(column.name for column in first.states),
        tuple(column.name for column in first.actions),
        [*dict.fromkeys(notes), *notes_on_unused(next(iter(files.values())), first)],
    )


def _plan(files: list[LogFile], wishes: Wishes) -> tuple[list[Selection], int]:
    """Choose every file's columns and check the size, before anything is loaded."""
    selections: list[Selection] = []
    rows = 0
    for file in files:
        with blaming(file.path):
            same = selections and file.fields == files[0].fields and file.layout == files[0].layout
            selection = selections[0] if same else select(file, wishes)
            if selections and not same:
                selection = _aligned(selection, selections[0], files[0])
            selections.append(selection)
            rows += file.count_rows(selection.anchor)
            check_size(rows, len(selection.states) + len(selection.actions))
    return selections, rows


def _aligned(selection: Selection, first: Selection, first_file: LogFile) -> Selection:
    own = {column.name: column for column in selection.states + selection.actions}
    if odd := own.keys() ^ {column.name for column in first.states + first.actions}:
        raise InputError(
            f"its columns differ from those of {first_file.path.name} in "
            f"{names.listing(sorted(odd, key=names.natural))}"
        )
    states, actions = ([own[c.name] for c in side] for side in (first.states, first.actions))
    return Selection(states, actions, selection.markers, selection.anchor)


def _values(table: Table, column: Column) -> np.ndarray:
    values = table.numbers[column.key]
    return values.reshape(len(values), -1)[:, column.entry]


def _drop_final_states(table: Table, episodes: Episodes, actions: list[Column]) -> None:
    """Drop each episode's last row if it has no action at all: it records the state reached."""
    last = np.cumsum(episodes.lengths) - 1
    bare = (episodes.lengths > 1) & bool(actions)
    for column in actions:
        if not bare.any():
            return
        bare &= np.isnan(as_floats(_values(table, column)[episodes.order[last]]))
    if bare.any():
        episodes.order = np.delete(episodes.order, last[bare])
        episodes.lengths = episodes.lengths - bare
        episodes.notes.append("Rows that end an episode with a state and no action were dropped.")


def _fill(
    target: np.ndarray, columns: list[Column], file: LogFile, table: Table, episodes: Episodes
) -> None:
    # In blocks, so that writing one column after another stays within the cache.
    sources = [_values(table, column) for column in columns]
    for start in range(0, len(target), 4096):
        rows = episodes.order[start : start + 4096]
        for place, source in enumerate(sources):
            target[start : start + 4096, place] = as_floats(source[rows])
    if np.isfinite(target).all():
        return
    row, place = np.unravel_index(np.isfinite(target).argmin(), target.shape)
    ends = np.cumsum(episodes.lengths)
    episode = np.searchsorted(ends, row, side="right")
    cell = _values(table, columns[place])[episodes.order[row]]
    is_empty = np.isnan(target[row, place])
    raise InputError(
        f"episode {episodes.labels[episode]}, "
        f"row {row - ends[episode] + episodes.lengths[episode]}"
        f"{file.locate(episodes.order[row])}, column {columns[place].name}: "
        + ("the value is empty or NaN" if is_empty else f"{str(cell)!r:.60} is not a finite number")
    )


def _steps(episodes: Episodes) -> np.ndarray:
    if episodes.clock is not None:
        return episodes.clock[episodes.order]
    starts = np.cumsum(episodes.lengths) - episodes.lengths
    return np.arange(len(episodes.order)) - np.repeat(starts, episodes.lengths)


def _labels(episodes: list[_Episode]) -> list[str]:
    """The episodes' own ids, or their files' names, or both: the first that tells them apart."""
    own, files = [each.label for each in episodes], [each.file for each in episodes]
    both = [f"{file}/{label}" for file, label in zip(files, own, strict=True)]
    return next((labels for labels in (own, files) if len(set(labels)) == len(labels)), both)

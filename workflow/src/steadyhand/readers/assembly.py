"""From described files to checked rows in episode order."""

import logging
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.readers import limits, names
from steadyhand.readers.clocks import count_steps
from steadyhand.readers.episodes import Episodes
from steadyhand.readers.log_file import Caution, Column, LogFile, as_floats, blaming
from steadyhand.readers.selection import Selection, Wishes, notes_on_unused, select

logger = logging.getLogger(__name__)


class Assembled(NamedTuple):
    demos: Demonstrations  # If actions were not asked for, one column of zeros stands for them.
    steps: np.ndarray  # The log's own step numbers or times, or else a count from zero.
    is_human: np.ndarray  # False where a column says that a machine was in control.
    notes: list[str]


def assemble(files: dict[str, LogFile], wishes: Wishes) -> Assembled:
    """`files` maps each file's short name to its description."""
    selections = _plan(list(files.values()), wishes)
    parts: list[dict[str, np.ndarray]] = []
    notes: list[str] = []
    for (name, file), selection in zip(files.items(), selections, strict=True):
        with blaming(file.path):
            parts.append(_read(name, file, selection, len(files) > 1, notes))
        logger.info("Reading", extra={"progress": (len(parts), len(files))})
    pa.default_memory_pool().release_unused()  # Or Arrow keeps as much again for the whole fit.
    if len({part["steps"].dtype.kind in "mM" for part in parts}) > 1:
        for part in parts:
            part["steps"] = part["steps"].astype(np.int64)
    # A table cut into several files may be cut in the middle of an episode.
    for before, after in reversed(list(pairwise(parts if selections[0].ids else []))):
        if before["ids"][-1] == after["ids"][0] and before["steps"][-1] + 1 == after["steps"][0]:
            after["firsts"][0] = False
            after |= {key: after[key][1:] for key in ("ids", "files", "groups")}
    join = np.concatenate if len(parts) > 1 else lambda arrays: arrays[0]  # Spares a copy.
    whole = {key: join([part.pop(key) for part in parts]) for key in list(parts[0])}
    starts = np.flatnonzero(whole["firsts"])
    by_step, _ = count_steps(whole["gaps"], starts)
    by_time, seconds = count_steps(whole["time_gaps"], starts)
    if lost := ((steps := np.maximum(by_step, by_time)) - 1).sum():
        notes.append(Caution(f"The clock shows {lost:,} lost rows, in {(steps > 1).sum():,} gaps."))
    if np.isnan(seconds) and (whole["time_gaps"] > 0).any():
        notes.append(Caution("The time between rows is uneven, or differs between episodes."))
    seconds = seconds if whole["is_seconds"].all() else np.nan
    if len(starts) < file.promised_episodes:
        found = f"{len(starts)} of {file.promised_episodes} (total_episodes)"
        notes.append(Caution(f"Episodes are missing, as after an unfinished download: {found}."))
    if (fps := file.fps) and not abs(seconds * fps - 1) > 0.05:
        seconds = 1 / fps
    demos = Demonstrations(
        whole["states"],
        whole["actions"] if wishes.needs_actions else np.zeros(len(steps)),
        np.diff(starts, append=len(steps)),
        tuple(column.name for column in selections[0].states),
        tuple(column.name for column in selections[0].actions),
        step_seconds=float(f"{seconds:.12g}") if seconds > 0 else None,
        ticks=np.cumsum(steps) if lost else None,
        groups=tuple(whole["groups"]),
        episode_names=_distinct(whole["ids"], whole["files"]),
    )
    return Assembled(demos, whole["steps"], whole["is_human"], list(dict.fromkeys(notes)))


def _plan(files: list[LogFile], wishes: Wishes) -> list[Selection]:
    """Choose every file's columns and check the size, before anything is loaded."""
    selections: list[Selection] = []
    rows = 0
    for file in files:
        with blaming(file.path):
            same = selections and file.fields == files[0].fields and file.layout == files[0].layout
            selection = selections[0] if same else select(file, wishes)
            selections.append(_aligned(selection, (selections or [selection])[0], files[0]))
            columns = len(selection.states) + len(selection.actions)
            rows += file.count_rows(selection.anchor, columns)
            limits.check_size(rows, columns)
    return selections


def _aligned(selection: Selection, first: Selection, first_file: LogFile) -> Selection:
    own = {column.name: column for column in selection.states + selection.actions}
    if odd := own.keys() ^ {column.name for column in first.states + first.actions}:
        listing = names.listing(sorted(odd, key=names.natural))
        raise InputError(f"its columns differ from those of {first_file.path.name} in {listing}")
    states, actions = ([own[c.name] for c in side] for side in (first.states, first.actions))
    return replace(selection, states=states, actions=actions)


def _read(
    name: str, file: LogFile, selection: Selection, one_of_many: bool, notes: list[str]
) -> dict[str, np.ndarray]:
    """One file's arrays, with a value for each row or each episode. Adds to `notes`."""
    episodes = Episodes(file, selection, one_of_many)
    episodes.drop_total()
    episodes.drop_final_states()
    order, firsts, clocks = episodes.order, episodes.firsts, episodes.clocks
    ids = episodes.titles(episodes.ids) or [str(number) for number in range(firsts.sum())]
    counts = np.arange(len(order)) - np.flatnonzero(firsts)[np.cumsum(firsts) - 1]
    states = _gather(selection.states, episodes, ids, counts)
    actions = _gather(selection.actions, episodes, ids, counts)
    is_repeat = np.r_[False, (states[1:] == states[:-1]).all(1)]
    timer = max(clocks[::-1], key=lambda clock: clock.is_seconds, default=None)
    used = {*episodes.request.numbers, *episodes.ids}
    part = {
        "states": states,
        "actions": actions,
        "firsts": firsts,
        "steps": clocks[0].written[order] if clocks else counts,
        "gaps": episodes.gaps(next(iter(clocks), None), is_repeat),
        "time_gaps": episodes.gaps(timer, is_repeat),
        "is_seconds": np.array([timer is not None and timer.is_seconds]),
        "is_human": episodes.flag(*selection.human) if selection.human else firsts | True,
        "ids": np.array(ids, object),
        "files": np.full(len(ids), name, object),
        "groups": np.array(episodes.titles({k: episodes.ids[k] for k in selection.groups}), object),
    }
    notes += episodes.notes + file.notes + notes_on_unused(file, used)
    return part


def _gather(
    columns: list[Column], episodes: Episodes, ids: list[str], counts: np.ndarray
) -> np.ndarray:
    target, sources = np.empty((len(counts), len(columns))), [*map(episodes.cells, columns)]
    # In blocks, so that writing one column after another stays within the cache.
    for start in range(0, len(target), 4096):
        rows = episodes.order[start : start + 4096]
        for place, source in enumerate(sources):
            target[start : start + 4096, place] = as_floats(source[rows])
    if np.isfinite(target).all():
        return target
    row, place = divmod(int(np.isfinite(target).argmin()), len(columns))
    problem = f"{str(sources[place][episodes.order[row]])!r:.60} is not a finite number"
    if np.isnan(target[row, place]):
        problem = "the value is empty or NaN"
        if (share := np.isnan(target[:, place]).mean()) > 0.3:
            problem += f", as in {share:.0%} of rows; if columns were logged at different rates, "
            problem += "resample them to the slowest, as pandas.merge_asof does"
    raise InputError(
        f"episode {ids[episodes.firsts[: row + 1].sum() - 1]}, row {counts[row]}"
        f"{episodes.file.locate(episodes.order[row])}, column {columns[place].name}: {problem}"
    )


def _distinct(ids: np.ndarray, files: np.ndarray) -> tuple[str, ...]:
    """The episodes' own ids, or their files' names, or both: the first that tells them apart."""
    titles = pd.Series(files + "/" + ids if len(set(files)) > 1 else ids)
    repeats = titles.groupby(titles).cumcount()
    numbered = titles.where(repeats == 0, titles + " (" + (repeats + 1).astype(str) + ")")
    return tuple(next((each for each in (ids, files) if len(set(each)) == len(each)), numbered))

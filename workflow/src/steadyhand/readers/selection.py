"""Which columns play which part: those the user names, and the rest by inference."""

import re
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import NamedTuple

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.inference import infer_actions, infer_states, repeats_action
from steadyhand.readers.log_file import Caution, Column, Field, LogFile, Request
from steadyhand.readers.lookup import Names, describe, find


class Wishes(NamedTuple):
    """What the caller asked for. `None` asks for inference."""

    states: Names = None
    actions: Names = None
    episode: Names = None
    by: Names = None
    needs_actions: bool = True


@dataclass
class Selection:
    states: list[Column]
    actions: list[Column]
    anchor: str
    ids: list[str]
    groups: list[str]
    owners: list[str]  # People or sessions, who may share ids.
    clocks: list[str]  # Step numbers, then times.
    flags: list[str]  # Where episodes end or start.
    last: list[str]  # RLDS's flag on the rows that hold a final state and no real action.
    human: list[str]
    successors: dict[Column, Column]  # For a state, the column that holds its next value.

    @property
    def request(self) -> Request:
        numbers = {key: [0] for key in self.clocks + self.flags + self.last + self.human}
        for column in (*self.states, *self.actions, *self.successors.values()):
            numbers.setdefault(column.key, []).append(column.entry)
        return Request(numbers, [*dict.fromkeys(self.groups + self.owners + self.ids)], self.anchor)


def select(file: LogFile, wishes: Wishes) -> Selection:
    def named(option: str) -> list[Column]:
        wanted = getattr(wishes, option)
        return [] if wanted is None else find(wanted, file.fields, option)

    def besides(columns: list[Column]) -> list[Field]:
        taken = {column.key for column in columns}
        return [field for field in file.fields.values() if field.key not in taken]

    states, ids, groups, actions = named("states"), named("episode"), named("by"), []
    if wide := [column.key for column in ids + groups if column.entry]:
        raise InputError(f"{wide[0]} has several values a row, so it cannot name episodes")
    # Even where actions are not needed, they tell steps from the states that end episodes.
    with nullcontext() if wishes.needs_actions else suppress(InputError):
        actions = named("actions") or _columns(infer_actions(besides(states + ids + groups)))
    if both := [column.name for column in states if column in actions]:
        raise InputError(f"{names.listing(both)} cannot be both state and action")
    states = states or _columns(infer_states(besides(actions + ids + groups), bool(file.layout)))
    anchor = file.fields[(actions or states)[0].key]
    used = {column.key for column in states + actions}

    def marking(pattern: re.Pattern[str], even_if_used: bool = False) -> list[str]:
        return [
            key
            for key, field in file.fields.items()
            if field.width == 1 and field.kind in ("number", "text") and names.called(pattern, key)
            if field.rows - anchor.rows in (0, 1)  # Not, say, one `timestamp` an episode.
            # As a state or an action, `t` is more likely a temperature or a throttle than the time.
            if key not in used or (even_if_used and key.lower() != "t")
        ]

    is_laid_out = file.layout and not file.has_splits
    episode = [column.key for column in ids] or ([] if is_laid_out else marking(names.EPISODE))
    # Beside ids, flags are no evidence: some logs raise `done` on every successful step.
    is_marked = episode or is_laid_out
    return Selection(
        states,
        actions if wishes.needs_actions else [],
        anchor.key,
        ids=episode,
        groups=[column.key for column in groups],
        owners=[] if ids or is_laid_out else marking(names.OWNER),
        clocks=marking(names.STEP, True) + marking(names.CLOCK, True),
        flags=[] if is_marked else marking(names.END, True) + marking(names.START, True),
        last=marking(names.LAST) if wishes.needs_actions else [],
        human=marking(names.HUMAN)[:1] if wishes.needs_actions else [],
        successors={} if is_marked else _successors(file, states),
    )


def _columns(fields: list[Field]) -> list[Column]:
    return [column for field in fields for column in field.columns]


def _successors(file: LogFile, states: list[Column]) -> dict[Column, Column]:
    """Pairs such as `obs_0` and `next_obs_0`, or `s` and `s_next`."""
    later = [f for f in file.fields.values() if f.kind == "number" and "next" in names.words(f.key)]
    by_state = {tuple(w for w in names.words(c.name) if w != "next"): c for c in _columns(later)}
    return {c: by_state[names.words(c.name)] for c in states if names.words(c.name) in by_state}


def notes_on_unused(file: LogFile, used: set[str]) -> list[str]:
    unused = [field for field in file.fields.values() if field.key not in used]
    could_matter = any(not names.ROLE.isdisjoint(names.words(field.key)) for field in unused)
    notes = [(Caution if could_matter else str)(f"Left out: {describe(unused)}.")] if unused else []
    if images := [field.key for field in unused if field.kind == "image"]:
        why = "What the operator saw only in images will look like noise"
        notes.append(Caution(f"{why}: {names.listing(images)}."))
    if copies := [field.key for field in unused if repeats_action(field.key)]:
        notes.append(note_on_leak(copies, "repeats the previous action"))
    return notes


def note_on_leak(columns: list[str], reason: str) -> Caution:
    return Caution(f"Left out of the state, since it {reason}: {names.listing(columns)}.")

"""Which columns play which part: those the user names, and the rest by inference."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.episodes import Markers, find_markers
from steadyhand.readers.inference import infer_actions, infer_states, repeats_action
from steadyhand.readers.log_file import LogFile, Request
from steadyhand.readers.lookup import Column, Names, columns_of, describe, find


@dataclass(frozen=True)
class Wishes:
    """What the caller asked for. `None` asks for inference."""

    states: Names = None
    actions: Names = None
    episode: Names = None
    needs_actions: bool = True


@dataclass(frozen=True)
class Selection:
    states: list[Column]
    actions: list[Column]
    markers: Markers
    anchor: str

    @property
    def request(self) -> Request:
        keys = [column.key for column in self.states + self.actions] + self.markers.number_keys
        return Request(list(dict.fromkeys(keys)), self.markers.ids, self.anchor)


def select(file: LogFile, wishes: Wishes) -> Selection:
    # Even where actions are not needed, they tell steps from the states that end episodes.
    if_available = nullcontext() if wishes.needs_actions else suppress(InputError)
    states = [] if wishes.states is None else find(wishes.states, file.fields, "state")
    ids = [] if wishes.episode is None else find(wishes.episode, file.fields, "episode")
    actions = []
    if wishes.actions is not None:
        with if_available:
            actions = find(wishes.actions, file.fields, "action")
    if both := [column.name for column in states if column in actions]:
        raise InputError(f"{names.listing(both)} cannot be both state and action")
    if wide := [column.key for column in ids if column.entry]:
        raise InputError(f"{wide[0]} has several values a row, so it cannot be the episode")
    taken = {column.key for column in states + actions + ids}
    free = [field for field in file.fields.values() if field.key not in taken]
    if not actions:
        with if_available:
            actions = columns_of(infer_actions(free))
    if not states:
        taken = {column.key for column in actions}
        free = [field for field in free if field.key not in taken]
        states = columns_of(infer_states(free, prefer_observations=file.layout is not None))
    used = {column.key for column in states + actions}
    return Selection(
        states,
        actions if wishes.needs_actions else [],
        find_markers(file, [column.key for column in ids], used),
        anchor=(actions or states)[0].key,
    )


def notes_on_unused(file: LogFile, selection: Selection) -> list[str]:
    used = {*selection.request.numbers, *selection.request.labels}
    unused = [field for field in file.fields.values() if field.key not in used]
    notes = [f"Left out: {describe(unused)}."] if unused else []
    if copies := [field.key for field in unused if repeats_action(field.key)]:
        notes.append(note_on_copies(copies))
    return notes


def note_on_copies(copies: list[str]) -> str:
    return (
        f"Left out of the state, since it repeats the previous action and a policy would learn "
        f"to copy it: {names.listing(copies)}."
    )

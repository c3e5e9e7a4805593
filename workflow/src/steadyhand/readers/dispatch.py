"""`read`: demonstrations from a file or a folder, in any supported format."""

import logging
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.readers import names
from steadyhand.readers.assembly import assemble
from steadyhand.readers.copies import copies_of_previous_action
from steadyhand.readers.discovery import discover
from steadyhand.readers.formats.native import NativeFile
from steadyhand.readers.lookup import Names
from steadyhand.readers.selection import Wishes, note_on_copies

logger = logging.getLogger(__name__)
_SHORT = 10  # Rows. An episode with fewer says next to nothing about the noise's memory.


def read(
    path: str | os.PathLike[str], states: Names = None, actions: Names = None, episode: Names = None
) -> Demonstrations:
    """Read logs. docs/your-logs.md lists the formats; the result's `notes` say what was inferred.

    `states`, `actions` and `episode` name columns or keys, as a list or one comma-separated string.
    A name may also be a group (`obs`), the stem of numbered columns (`state`) or a pattern (`q*`).
    """
    path = Path(path).expanduser()
    wishes = Wishes(states, actions, episode)
    files = discover(path)
    stored = files.get(path.name)
    if isinstance(stored, NativeFile) and all(wish is None for wish in (states, actions, episode)):
        return stored.demos
    rows = assemble(files, wishes)
    demos = Demonstrations(
        rows.states, rows.actions, rows.lengths, rows.state_names, rows.action_names
    )
    if states is None:
        demos = _without_copies(demos)
    cautions = [*demos.notes, *_note_on_short_episodes(demos.lengths)]
    notes = [
        f"State: {names.listing(demos.state_names)}.",
        f"Action: {names.listing(demos.action_names)}.",
        *rows.notes,
    ]
    for note in notes + cautions:
        is_caution = note in cautions or "previous action" in note
        logger.log(logging.WARNING if is_caution else logging.INFO, "%s", note)
    return replace(demos, notes=(*notes, *cautions))


def _without_copies(demos: Demonstrations) -> Demonstrations:
    copies = copies_of_previous_action(demos)
    if not copies:
        return demos
    if len(copies) == len(demos.state_names):
        return replace(demos, notes=("The whole state equals the previous action.",))
    return replace(
        demos,
        states=np.delete(demos.states, copies, axis=1),
        state_names=tuple(name for at, name in enumerate(demos.state_names) if at not in copies),
        notes=(note_on_copies([demos.state_names[column] for column in copies]),),
    )


def _note_on_short_episodes(lengths: np.ndarray) -> list[str]:
    if not (short := (lengths < _SHORT).sum()):
        return []
    return [
        f"Short episodes: {short} of {len(lengths)} with fewer than {_SHORT} rows, "
        f"{(lengths == 1).sum()} with one row. They are kept, and no lag reaches past their ends."
    ]

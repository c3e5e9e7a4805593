"""`read`: demonstrations from a file, a folder or a DataFrame."""

import logging
import os
from dataclasses import replace

import numpy as np
import pandas as pd

from steadyhand.demonstrations import Demonstrations
from steadyhand.readers import names
from steadyhand.readers.assembly import assemble
from steadyhand.readers.discovery import discover
from steadyhand.readers.formats.in_memory import StoredDemonstrations
from steadyhand.readers.inference import unclear
from steadyhand.readers.leaks import without_leaks
from steadyhand.readers.log_file import Caution, blaming
from steadyhand.readers.lookup import Names
from steadyhand.readers.selection import Wishes

logger = logging.getLogger(__name__)
_SHORT = 10  # Rows. An episode with fewer says next to nothing about the noise's memory.


def read(
    path: str | os.PathLike[str] | pd.DataFrame,
    states: Names = None,
    actions: Names = None,
    episode: Names = None,
    by: Names = None,
) -> Demonstrations:
    """Read logs. docs/your-logs.md lists the formats; the result's `notes` say what was inferred.

    The options name columns or keys, as a list or one comma-separated string. A name may also be
    a group (`obs`), the stem of numbered columns (`state`) or a pattern (`q*`). `by` names the
    column that says who made each episode, and fills the result's `groups`.
    """
    files, wishes = discover(path), Wishes(states, actions, episode, by)
    first = next(iter(files.values()))
    if isinstance(first, StoredDemonstrations) and all(wish is None for wish in wishes[:4]):
        return first.demos
    demos, _, is_human, notes = assemble(files, wishes)
    words = names.stem(demos.action_names[0])
    is_guess = actions is None and (words[0] not in names.ACTION or words[-1] in names.SETTING)
    if is_guess and not np.ptp(demos.actions, axis=0).any():  # A setting, such as `control_rate`.
        with blaming(first.path):
            raise unclear("action", list(first.fields.values()))
    if states is None:
        demos = without_leaks(demos, notes)
    if is_human.any() and not is_human.all():
        rows = np.flatnonzero(is_human)
        starts = np.flatnonzero((np.diff(rows, prepend=-2) > 1) | (demos.step_of_row[rows] == 0))
        demos = demos.regroup(rows, np.diff(starts, append=len(rows)))
        share = f"{len(rows):,} of {len(is_human):,} rows"
        notes.append(Caution(f"Only a person's interventions are kept, each an episode: {share}."))
    if short := (demos.lengths < _SHORT).sum():
        counts = f"{short} of {len(demos)} with fewer than {_SHORT} rows"
        notes.append(Caution(f"Short episodes: {counts}, {sum(demos.lengths == 1)} with one row."))
    roles = {"State": demos.state_names, "Action": demos.action_names}
    notes = [*(f"{role}: {names.listing(columns)}." for role, columns in roles.items()), *notes]
    for note in notes:
        logger.log(logging.WARNING if isinstance(note, Caution) else logging.INFO, "%s", note)
    return replace(demos, notes=tuple(map(str, notes)))

"""What a check reports, and how it is put to the user."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from steadyhand.demonstrations import Demonstrations

_LISTED = 6  # Names or numbers in a message; the finding's fields hold them all.


@dataclass(frozen=True)
class Finding:
    """One fault. Episodes and rows count from 0, in the order in which they were read."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()
    episodes: tuple[int, ...] = ()  # Those with most rows at fault come first.
    repaired: bool = False
    fatal: bool = False  # A policy fitted to these logs would be nonsense.
    rows: tuple[int, ...] = ()  # How many are at fault in each of `episodes`.


@dataclass(frozen=True, eq=False)
class Fault:
    """What one run of a check saw. Runs that say the same are pooled into one finding."""

    kind: str
    seen: str  # A sentence that may hold {columns}, {episodes}, {rows} and {first}.
    rows: np.ndarray  # Of the log as it was read.
    columns: tuple[str, ...] = ()
    remedy: str = ""  # What the repair does, if there is one.
    fatal: bool = False


def word(faults: Sequence[Fault], demos: Demonstrations, repair: bool) -> Finding:
    fault = faults[0]
    rows = np.unique(np.concatenate([each.rows for each in faults]))
    named = {name for each in faults for name in each.columns}
    names = dict.fromkeys(demos.state_names + demos.action_names)
    columns = tuple(name for name in names if name in named)
    episodes, counts = np.unique(demos.episode_of_row[rows], return_counts=True)
    worst = np.argsort(-counts, kind="stable")
    message = fault.seen.format(
        columns=listing(columns),
        episodes="every episode" if len(episodes) == len(demos) else name_episodes(episodes[worst]),
        rows=f"{len(rows):,} row{'s' * (len(rows) > 1)}",
        first=f"episode {episodes[0]}, row {demos.step_of_row[rows[0]]}",
    )
    if fault.remedy:
        message += f" {fault.remedy if repair else 'Not repaired, as asked.'}"
    return Finding(
        fault.kind,
        message,
        columns,
        tuple(episodes[worst].tolist()),
        repair and bool(fault.remedy),
        fault.fatal,
        tuple(counts[worst].tolist()),
    )


def name_episodes(numbers: np.ndarray) -> str:
    return f"episode{'s' * (len(numbers) > 1)} {listing(map(str, numbers))}"


def listing(items: Iterable[str]) -> str:
    words = list(items)
    if len(words) > _LISTED:
        words[_LISTED - 1 :] = [f"{len(words) - _LISTED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))

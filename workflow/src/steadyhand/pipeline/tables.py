"""Tables as CSV files. Cells pass through as text, so that joining never rounds a number."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from steadyhand.files.atomic import atomic_path

RUN_COLUMNS = ("study", "noise", "method", "trajectories", "seed")
SCORE_COLUMNS = (*RUN_COLUMNS, "metric", "value")
CURVE_COLUMNS = (*RUN_COLUMNS, "step", "loss")
CHOICE_COLUMNS = (*RUN_COLUMNS, "point", "validation_return", "chosen")


def run_cells(wildcards: Any, seed: int) -> dict[str, Any]:
    """The cells that say which policy a row is about."""
    cells = (wildcards.study, wildcards.noise, wildcards.method, wildcards.size, seed)
    return dict(zip(RUN_COLUMNS, cells, strict=True))


def write_table(
    path: str | Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> None:
    with atomic_path(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def read_table(path: str | Path, delimiter: str = ",") -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def join_tables(parts: Iterable[str], columns: Sequence[str], path: str) -> None:
    write_table(path, columns, (row for part in parts for row in read_table(part)))

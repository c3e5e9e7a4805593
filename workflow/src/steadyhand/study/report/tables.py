"""Tables as the report shows them: rounded, and scores with a column for each metric."""

import re
from collections.abc import Iterable

DECIMAL = re.compile(r"-?\d+\.\d+(e[-+]\d+)?")


def by_study(summary: Iterable[dict[str, str]]) -> dict[str, tuple[list[str], list[list[str]]]]:
    """summary.csv as columns and rows for each study: a row for each noise, size and method."""
    cells: dict[str, dict[tuple[str, int, str], dict[str, str]]] = {}
    for row in summary:
        run = (row["noise"], int(row["trajectories"]), row["method"])
        cells.setdefault(row["study"], {}).setdefault(run, {})[row["metric"]] = _interval(row)
    tables = {}
    for study, runs in cells.items():
        names = sorted({name for metrics in runs.values() for name in metrics})
        rows = [
            [noise, str(size or ""), method, *(metrics.get(name, "") for name in names)]
            for (noise, size, method), metrics in sorted(runs.items())
        ]
        tables[study] = ["noise", "episodes", "method", *names], rows
    return tables


def rounded_cells(row: dict[str, str]) -> list[str]:
    return [_rounded(float(cell), 4) if DECIMAL.fullmatch(cell) else cell for cell in row.values()]


def _interval(row: dict[str, str]) -> str:
    mean = _rounded(float(row["mean"] or "nan"), 3)
    if not (row["low"] and row["high"]):
        return mean
    return f"{mean}\n[{_rounded(float(row['low']), 3)}, {_rounded(float(row['high']), 3)}]"


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"

"""Tables as the report shows them: rounded, and scores as a mean and its standard error."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]


def summarise(scores: Iterable[dict[str, str]]) -> dict[str, Table]:
    """One table for each study, with a row for each noise, size and method."""
    values: dict[str, dict[tuple[str, int, str], dict[str, list[float]]]] = {}
    for row in scores:
        run = (row["noise"], int(row["trajectories"]), row["method"])
        metrics = values.setdefault(row["study"], {}).setdefault(run, {})
        metrics.setdefault(row["metric"], []).append(float(row["value"]))
    tables = {}
    for study, runs in values.items():
        names = sorted({name for metrics in runs.values() for name in metrics})
        rows = [
            [noise, str(size or ""), method, *(_mean(metrics.get(name, [])) for name in names)]
            for (noise, size, method), metrics in sorted(runs.items())
        ]
        tables[study] = Table(["noise", "episodes", "method", *names], rows)
    return tables


def rounded_cells(row: dict[str, str]) -> list[str]:
    decimal = re.compile(r"-?\d+\.\d+(e[-+]\d+)?")
    return [_rounded(float(cell), 4) if decimal.fullmatch(cell) else cell for cell in row.values()]


def _mean(values: list[float]) -> str:
    # Plain arithmetic, since `statistics` raises on the infinite score of a diverged policy.
    if not values:
        return ""
    mean = sum(values) / len(values)
    if len(values) == 1:
        return _rounded(mean, 3)
    spread = math.hypot(*(value - mean for value in values))
    error = spread / math.sqrt(len(values) * (len(values) - 1))
    return f"{_rounded(mean, 3)} ± {_rounded(error, 2)}"


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"

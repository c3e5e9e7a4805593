"""Tables as the report shows them: rounded, and scores with a column for each metric."""

import re

import numpy as np
import pandas as pd

from steadyhand.study.analysis.intervals import as_shown

DECIMAL = re.compile(r"-?\d+\.\d+(e[-+]\d+)?")


def by_run(summary: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """One study's columns and rows: a row for each noise, size and method."""
    runs: dict[tuple[str, int, str], dict[str, str]] = {}
    for row in as_shown(summary).itertuples():
        cells = runs.setdefault((row.noise, row.trajectories, row.method), {})
        cells[row.metric] = _interval(row.mean, row.low, row.high)
    names = sorted(set(summary["metric"]))
    rows = [
        [noise, str(size or ""), method, *(cells.get(name, "") for name in names)]
        for (noise, size, method), cells in sorted(runs.items())
    ]
    return ["noise", "episodes", "method", *names], rows


def rounded_cells(row: dict[str, str]) -> list[str]:
    return [_rounded(float(cell), 4) if DECIMAL.fullmatch(cell) else cell for cell in row.values()]


def _interval(mean: float, low: float, high: float) -> str:
    if np.isnan([low, high]).any():
        return _rounded(mean, 3)
    return f"{_rounded(mean, 3)}\n[{_rounded(low, 3)}, {_rounded(high, 3)}]"


def _rounded(value: float, digits: int) -> str:
    return f"{float(f'{value:.{digits}g}'):g}"

"""Memory, time and priority of jobs, from a table of what a full run measured."""

import math
from dataclasses import dataclass
from pathlib import Path

from steadyhand.pipeline.tables import read_table

COLUMNS = ("rule", "task", "method", "seconds", "peak_mb")
# A cluster's node may be slower than the machine that measured, and its file system far slower.
TIME_MARGIN, START_MINUTES = 3, 2
MEMORY_MARGIN, LAUNCHER_MB = 1.5, 300


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float

    def runtime(self, attempt: int, scale: float = 1) -> int:
        minutes = START_MINUTES + math.ceil(TIME_MARGIN * scale * self.seconds / 60)
        return minutes * 2 ** (attempt - 1)

    def mem_mb(self, attempt: int, scale: float = 1) -> int:
        return math.ceil(LAUNCHER_MB + MEMORY_MARGIN * scale * self.peak_mb) * 2 ** (attempt - 1)


class CostTable:
    def __init__(self, path: Path) -> None:
        self._rows = read_table(path)

    def cost(self, rule: str, task: str = "", method: str = "") -> Cost:
        """What was measured for such a job; for a new kind, the most of any that resembles it."""
        rows = self._rows
        for column, value in (("rule", rule), ("task", task), ("method", method)):
            rows = [row for row in rows if row[column] == value] or rows
        return Cost(*(max(float(row[column]) for row in rows) for column in COLUMNS[-2:]))

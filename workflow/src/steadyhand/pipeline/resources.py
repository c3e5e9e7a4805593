"""Memory, time and priority of jobs, from a table of what a full run measured."""

import math
from dataclasses import dataclass
from pathlib import Path

from steadyhand.pipeline.tables import read_table
from steadyhand.readers.limits import MAX_VALUES

COLUMNS = ("rule", "task", "method", "seconds", "peak_mb")
# A cluster's node may be slower than the machine that measured, and its file system far slower.
TIME_MARGIN, START_MINUTES = 3, 2
MEMORY_MARGIN, LAUNCHER_MB = 1.5, 300
RUN_A_TASK = ("train_expert", "demonstrate", "hold_out", "train", "evaluate")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float

    def runtime(self, attempt: int) -> int:
        minutes = START_MINUTES + math.ceil(TIME_MARGIN * self.seconds / 60)
        return minutes * 2 ** (attempt - 1)

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(LAUNCHER_MB + MEMORY_MARGIN * self.peak_mb) * 2 ** (attempt - 1)


# For a task or method that was never measured. A physics engine for each episode has taken 3 GB.
UNMEASURED = Cost(seconds=1200, peak_mb=4000)


def reading(megabytes: float) -> Cost:
    """Of logs whose numbers take this much memory. A reader refuses more than its limit."""
    megabytes = min(megabytes, 8 * MAX_VALUES / 1e6)
    return Cost(10 + 0.1 * megabytes, 200 + 4 * megabytes)


def fitting(megabytes: float) -> Cost:
    """Above every diagnosis and fit in docs/performance.md, whatever the method."""
    return Cost(300 + megabytes, 700 + 4 * megabytes)


class CostTable:
    def __init__(self, path: Path) -> None:
        self._rows = read_table(path)

    def cost(self, rule: str, task: str = "", method: str = "") -> Cost:
        """What was measured for such a job; for a new kind, the most of any that resembles it.

        Nothing resembles a new task's simulations or a new method's training.
        """
        rows = self._rows
        for column, value in (("rule", rule), ("method", method), ("task", task)):
            rows = [row for row in rows if row[column] == value] or rows
        most = [max(float(row[column]) for row in rows) for column in COLUMNS[-2:]]
        new_task = rule in RUN_A_TASK and task not in {row["task"] for row in self._rows}
        if new_task or (rule == "train" and method not in {row["method"] for row in self._rows}):
            return Cost(max(most[0], UNMEASURED.seconds), max(most[1], UNMEASURED.peak_mb))
        return Cost(*most)

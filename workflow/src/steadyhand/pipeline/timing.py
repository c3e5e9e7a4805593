"""Where a run's time went, from its jobs' benchmarks."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from steadyhand.pipeline.tables import read_table


@dataclass(frozen=True)
class Job:
    rule: str
    task: str
    wildcards: dict[str, str]
    needs: list[int]  # Positions of earlier jobs.
    priority: float
    seconds: float  # Zero, as is the memory, for a job that has no benchmark yet.
    peak_mb: float

    @property
    def kind(self) -> tuple[str, str, str]:
        return self.rule, self.task, self.wildcards.get("method", "")


class Total:
    def __init__(self, group: Sequence[Job]) -> None:
        self.jobs, self.seconds = len(group), sum(job.seconds for job in group)
        self.longest = max(job.seconds for job in group)
        self.peak_mb = max(job.peak_mb for job in group)


def read_jobs(results: Path) -> list[Job]:
    """The DAG of the latest run, with what each job took when it last ran."""
    jobs = []
    for job in json.loads((results / "provenance.json").read_bytes())["jobs"]:
        file = results / job["benchmark"]
        rows = read_table(file, delimiter="\t") if file.exists() else []
        # Snakemake writes a dash or NA for a job that ends before its first look at it.
        seconds, peak_mb = (
            max((float(row[column]) for row in rows if row[column][:1].isdigit()), default=0.0)
            for column in ("s", "max_rss")
        )
        fields = {name: job[name] for name in ("rule", "task", "wildcards", "needs", "priority")}
        jobs.append(Job(**fields, seconds=seconds, peak_mb=peak_mb))
    return jobs


def totals[Key](jobs: Sequence[Job], key: Callable[[Job], Key]) -> dict[Key, Total]:
    """The cost of each group of measured jobs, dearest first."""
    groups = defaultdict(list)
    for job in jobs:
        if job.seconds:
            groups[key(job)].append(job)
    found = {name: Total(group) for name, group in groups.items()}
    return dict(sorted(found.items(), key=lambda item: -item[1].seconds))


def longest_path(jobs: Sequence[Job]) -> list[Job]:
    """The chain of jobs that no number of cores can shorten."""
    chains: list[tuple[float, list[Job]]] = []
    for job in jobs:
        before = (chains[number] for number in job.needs)
        seconds, chain = max(before, key=lambda each: each[0], default=(0.0, []))
        chains.append((seconds + job.seconds, [*chain, job]))
    return max(chains, key=lambda each: each[0])[1]

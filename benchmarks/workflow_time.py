"""Where a finished run's time went, and how long the run takes on 2 and on 8 cores.

    python benchmarks/workflow_time.py results [--update-resources]

Benchmarks hold wall time, so take them from a machine that did nothing else.
"""

import argparse
import heapq
import math
import sys
from pathlib import Path

from steadyhand.pipeline.resources import COLUMNS
from steadyhand.pipeline.tables import read_table, write_table
from steadyhand.pipeline.timing import Job, longest_path, read_jobs, totals

RESOURCES = Path(__file__).resolve().parents[1] / "workflow" / "rules" / "resources.csv"


def seconds_on(cores: int, jobs: list[Job]) -> float:
    """How long the jobs take if each free core picks the ready job of the highest priority."""
    now = 0.0
    waiting, done = set(range(len(jobs))), set[int]()
    running: list[tuple[float, int]] = []
    while waiting or running:
        ready = [number for number in waiting if done.issuperset(jobs[number].needs)]
        ready.sort(key=lambda number: (-jobs[number].priority, number))
        for number in ready[: cores - len(running)]:
            waiting.remove(number)
            heapq.heappush(running, (now + jobs[number].seconds, number))
        now, finished = heapq.heappop(running)
        done.add(finished)
    return now


def print_times(jobs: list[Job]) -> None:
    print(f"{'':42}{'jobs':>6}{'core-min':>10}{'longest s':>11}{'peak MB':>9}")
    for rule, total in totals(jobs, lambda job: job.rule).items():
        of_rule = [job for job in jobs if job.rule == rule]
        parts = totals(of_rule, lambda job: f"  {' '.join(job.kind[1:])}")
        for name, each in ({rule: total} | (parts if len(parts) > 1 else {})).items():
            minutes = each.seconds / 60
            print(f"{name:42}{each.jobs:6}{minutes:10.2f}{each.longest:11.1f}{each.peak_mb:9.0f}")
    print(f"{'all':42}{len(jobs):6}{sum(job.seconds for job in jobs) / 60:10.2f}")

    path = longest_path(jobs)
    print(f"\nLongest path: {sum(job.seconds for job in path) / 60:.1f} minutes")
    for job in path:
        print(f"{job.seconds:8.1f} s  {job.rule} {'/'.join(job.wildcards.values())}")
    print()
    for cores in (2, 8):
        print(f"On {cores} cores: {seconds_on(cores, jobs) / 60:.1f} minutes")


def update_resources(jobs: list[Job]) -> None:
    """Kinds of job that this run did not hold keep their rows."""
    measured = totals(jobs, lambda job: job.kind)
    rows = [row for row in read_table(RESOURCES) if tuple(row.values())[:3] not in measured]
    for kind, total in measured.items():
        cells = (*kind, math.ceil(total.longest), math.ceil(total.peak_mb))
        rows.append(dict(zip(COLUMNS, map(str, cells), strict=True)))
    write_table(RESOURCES, COLUMNS, sorted(rows, key=lambda row: list(row.values())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("results", type=Path, nargs="?", default=Path("results"))
    parser.add_argument(
        "--update-resources",
        action="store_true",
        help="write the measured costs to workflow/rules/resources.csv, which sizes cluster jobs",
    )
    arguments = parser.parse_args()
    if not (arguments.results / "provenance.json").exists():
        sys.exit(f"{arguments.results} holds no run")
    jobs = read_jobs(arguments.results)
    if unmeasured := sum(not job.seconds for job in jobs):
        sys.exit(f"{unmeasured} of the {len(jobs)} jobs have no benchmark; finish the run first")
    print_times(jobs)
    if arguments.update_resources:
        update_resources(jobs)


if __name__ == "__main__":
    main()

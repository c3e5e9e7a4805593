"""Laying out the DAG, with one box for each rule, so that the report needs no Graphviz."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from steadyhand.pipeline.timing import Job


@dataclass(frozen=True)
class Layout:
    """Positions are (row, column) on a grid. Columns are centred on zero."""

    boxes: dict[str, tuple[int, float]]
    jobs: Counter[str]
    # An arrow has a point in every row that it crosses, so it passes between the boxes.
    arrows: list[list[tuple[int, float]]]
    rows: int
    columns: int


def lay_out(jobs: Sequence[Job]) -> Layout:
    needs = _direct_needs(jobs)
    row_of: dict[str, int] = {}
    for rule, before in needs.items():
        row_of[rule] = 1 + max((row_of[other] for other in before), default=-1)

    # A slot is (rule, row): the rule's box in its own row, and below that a lane for its arrows.
    above: dict[tuple[str, int], set[tuple[str, int]]] = {slot: set() for slot in row_of.items()}
    routes = []
    for rule, before in needs.items():
        for other in sorted(before):
            route = [(other, row) for row in range(row_of[other], row_of[rule])]
            route.append((rule, row_of[rule]))
            routes.append(route)
            for upper, lower in pairwise(route):
                above.setdefault(lower, set()).add(upper)

    column_of: dict[tuple[str, int], float] = {}
    per_row = Counter(row for _, row in above)
    for row in range(len(per_row)):
        slots = [slot for slot in above if slot[1] == row]
        slots.sort(key=lambda slot: (fmean([column_of[each] for each in above[slot]] or [0]), slot))
        column_of |= {slot: place - (len(slots) - 1) / 2 for place, slot in enumerate(slots)}
    return Layout(
        boxes={rule: (row, column_of[rule, row]) for rule, row in row_of.items()},
        jobs=Counter(job.rule for job in jobs),
        arrows=[[(slot[1], column_of[slot]) for slot in route] for route in routes],
        rows=len(per_row),
        columns=max(per_row.values()),
    )


def _direct_needs(jobs: Sequence[Job]) -> dict[str, set[str]]:
    """Rules in running order, each with those that it needs and that no other need implies."""
    needs: dict[str, set[str]] = {job.rule: set() for job in jobs}
    for job in jobs:
        needs[job.rule] |= {jobs[number].rule for number in job.needs} - {job.rule}
    ancestors: dict[str, set[str]] = {}
    direct = {}
    for rule in TopologicalSorter(needs).static_order():
        implied = set[str]().union(*(ancestors[other] for other in needs[rule]))
        ancestors[rule] = needs[rule] | implied
        direct[rule] = needs[rule] - implied
    return direct

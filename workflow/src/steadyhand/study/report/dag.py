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
    """Positions are (layer, place) on a grid. Places are centred on zero."""

    boxes: dict[str, tuple[int, float]]
    jobs: Counter[str]
    # An arrow has a point in every layer that it crosses, so it passes between the boxes.
    arrows: list[list[tuple[int, float]]]
    layers: int
    places: int


def lay_out(jobs: Sequence[Job]) -> Layout:
    needs = _direct_needs(jobs)
    layer_of: dict[str, int] = {}
    for rule, before in needs.items():
        layer_of[rule] = 1 + max((layer_of[other] for other in before), default=-1)

    # A slot is (rule, layer): the rule's box in its own layer, and later a lane for its arrows.
    earlier: dict[tuple[str, int], set[tuple[str, int]]] = {
        slot: set() for slot in layer_of.items()
    }
    routes = []
    for rule, before in needs.items():
        for other in sorted(before):
            route = [(other, layer) for layer in range(layer_of[other], layer_of[rule])]
            route.append((rule, layer_of[rule]))
            routes.append(route)
            for left, right in pairwise(route):
                earlier.setdefault(right, set()).add(left)

    place_of: dict[tuple[str, int], float] = {}
    per_layer = Counter(layer for _, layer in earlier)
    for layer in range(len(per_layer)):
        slots = [slot for slot in earlier if slot[1] == layer]
        slots.sort(
            key=lambda slot: (fmean([place_of[each] for each in earlier[slot]] or [0]), slot)
        )
        place_of |= {slot: place - (len(slots) - 1) / 2 for place, slot in enumerate(slots)}
    return Layout(
        boxes={rule: (layer, place_of[rule, layer]) for rule, layer in layer_of.items()},
        jobs=Counter(job.rule for job in jobs),
        arrows=[[(slot[1], place_of[slot]) for slot in route] for route in routes],
        layers=len(per_layer),
        places=max(per_layer.values()),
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

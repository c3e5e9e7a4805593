"""The operator's measurements with their units, for the summary, the page and its plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from steadyhand.diagnostics.wording import list_names
from steadyhand.operator.portrait import time_constant

if TYPE_CHECKING:
    from steadyhand.diagnostics.result import Diagnosis

MEANINGS = {
    "Delay": "From seeing a state until the hand starts to answer it.",
    "Lag": "From then until the hand has covered 63% of the change.",
    "Carry-over": "The wobble's autocorrelation from one step to the next.",
    "Wobble": "The standard deviation of what the hand adds to the intent.",
    "At the stops": "The share of rows in which the control is at an end of its travel.",
    "Cost of cloning": "The root mean square distance between a clone and the intent.",
}


@dataclass(frozen=True)
class Trait:
    title: str
    value: float
    ends: Sequence[float | None] | None  # None for a part that is off, and for an open end.
    unit: str = ""
    action: str = ""

    @property
    def label(self) -> str:
        return f"{self.title}, {self.action}" if self.action else self.title

    @property
    def estimate(self) -> str:
        return self._with_unit(self.value) if self.ends else "none found"

    @property
    def interval(self) -> str:
        low, high = self.ends or (None, None)
        if low is None:
            return ""
        if high is None:
            return f"{self._with_unit(low)} or more"
        return self._with_unit(low) if low == high else f"{_short(low)} to {self._with_unit(high)}"

    def _with_unit(self, value: float) -> str:
        unit = "step" if (self.unit, value) == ("steps", 1) else self.unit
        return f"{_short(value)}{' ' * unit.isalpha()}{unit}"


def _short(value: float) -> str:
    return f"{float(f'{value:.3g}') + 0:g}"  # Three digits, but 1230 rather than 1.23e+03.


def traits(diagnosis: Diagnosis, actions: Sequence[str]) -> list[Trait]:
    """Those of the operator as a whole, and then those of each of these actions."""
    found, ends, cost = diagnosis.operator, diagnosis.intervals, diagnosis.cost_of_cloning
    if not (found and ends and cost):
        return []
    step, unit = (found["step_seconds"], "s") if found["step_seconds"] else (1, "steps")
    wobble, wobble_ends = found["wobble"], ends["wobble"]
    lags = ends["lag"] and [time_constant(lag) * step for lag in ends["lag"]]
    carried = wobble["autocorrelation"][1]
    carried_ends = [round(x, 3) for x in wobble_ends["autocorrelation"][1]] if carried else None
    pooled = "all actions" * (len(diagnosis.action_names) > 1)
    result = [
        Trait("Delay", found["delay"] * step, [x and x * step for x in ends["delay"]], unit),
        Trait("Lag", time_constant(found["lag"]) * step, lags, unit),
        Trait("Carry-over", round(carried, 3), carried_ends, action=pooled),
    ]
    for name in actions:
        j = diagnosis.action_names.index(name)
        stopped = [100 * x for x in ends["saturated"][j]] if found["saturated"][j] else None
        result += [
            Trait("Wobble", wobble["std"][j], wobble_ends["std"][j], action=name),
            Trait("At the stops", 100 * found["saturated"][j], stopped, "%", name),
            Trait("Cost of cloning", cost["distance"][j], cost["interval"][j], action=name),
        ]
    return result


def by_cost(diagnosis: Diagnosis) -> list[str]:
    """The actions that vary, from the one that cloning gets most wrong."""
    shares = (diagnosis.cost_of_cloning or {}).get("share", [])
    order = np.argsort(np.negative(shares), kind="stable")
    return [diagnosis.action_names[j] for j in order if shares[j]]


def side_by_side(diagnosis: Diagnosis) -> tuple[str, dict[str, list[Trait]]]:
    """The action that cloning gets most wrong, and the traits of each group that is described."""
    described = {name: each for name, each in diagnosis.groups.items() if each.operator}
    costliest = [name for each in (diagnosis, *described.values()) for name in by_cost(each)]
    action = costliest[0] if costliest else ""
    return action, {name: traits(each, [action]) for name, each in described.items() if action}


def remarks_on_groups(diagnosis: Diagnosis) -> list[str]:
    """What to do about those that are undecided, and which were not examined."""
    undecided: dict[str, list[str]] = {}
    for name, each in diagnosis.groups.items():
        if each.verdict == "inconclusive":
            undecided.setdefault(each.reasons[0], []).append(name)
    remarks = [f"{list_names(names)}: {reason}" for reason, names in undecided.items()]
    if diagnosis.groups_left_out:
        remarks.append(
            f"Only the {len(diagnosis.groups)} with most rows were diagnosed alone. For the other "
            f"{diagnosis.groups_left_out}, diagnose their own logs."
        )
    return remarks

"""What `diagnose` returns, and its forms as text and JSON."""

import json
import os
import textwrap
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from steadyhand.audit.finding import Finding
from steadyhand.diagnostics import tables
from steadyhand.diagnostics.wording import RIVAL
from steadyhand.files.atomic import PAGE, atomic_path

_ACTIONS_SUMMARISED = 3


class Excerpt(NamedTuple):
    """One action over a stretch of the log, for the page."""

    action: int
    logged: np.ndarray
    intent: np.ndarray
    clone: np.ndarray


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """A verdict, its reasons, and the measurements. docs/diagnosis.md explains each."""

    verdict: str  # "confounded", "no_evidence" or "inconclusive"
    reasons: tuple[str, ...]
    episodes: int
    rows: int
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    seed: int
    notes: tuple[str, ...] = ()  # What the reader inferred or left out.
    findings: tuple[Finding, ...] = ()  # The audit's.
    signs: tuple[dict[str, Any], ...] = ()
    # These three are None unless the evidence supports the model of the operator.
    operator: dict[str, Any] | None = None
    intervals: dict[str, Any] | None = None
    cost_of_cloning: dict[str, Any] | None = None
    rival: bool = False  # Whether a distinct intent fits about as well.
    groups: dict[str, Diagnosis] = field(default_factory=dict)
    groups_left_out: int = 0
    excerpt: Excerpt | None = field(default=None, compare=False)

    @property
    def extent(self) -> str:
        return f"{self.episodes} episode{'s' * (self.episodes > 1)}, {self.rows} rows"

    def summary(self) -> str:
        """The verdict, its reasons and the main measurements, as text for a terminal."""
        lines = [f"Verdict: {self.verdict} ({self.extent})", *map(_bullet, self.reasons)]
        if remarks := [x.message for x in self.findings if x.message not in self.reasons]:
            lines += ["", "The audit of the values found:", *map(_bullet, remarks)]
        if self.operator:
            shown = tables.by_cost(self)[:_ACTIONS_SUMMARISED]
            rows = [[x.label, x.estimate, x.interval] for x in tables.traits(self, shown)]
            lines += ["", *_aligned([["The operator", "Estimate", "95% interval"], *rows])]
            lines += [_bullet(RIVAL)] * self.rival
        if self.groups:
            action, people = tables.side_by_side(self)
            rows = [
                [name, each.verdict, *(trait.estimate for trait in people.get(name, ()))]
                for name, each in self.groups.items()
            ]
            titles = [trait.title for trait in next(iter(people.values()), ())]
            lines += ["", f"Each alone{f', in {action}' * bool(people)}:"]
            lines += _aligned([["Who", "Verdict", *titles], *rows])
            lines += map(_bullet, tables.remarks_on_groups(self))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def to_json(self) -> str:
        """Strict JSON: what could not be computed is null."""
        return json.dumps(self, indent=2, allow_nan=False, default=_as_dict)

    def save_html(self, path: str | os.PathLike[str], title: str = "") -> None:
        """Write one page, with plots, that needs no network and runs no script."""
        from steadyhand.diagnostics.page import render  # Matplotlib is slow to import.

        page = render(self, title)
        with atomic_path(path, PAGE) as scratch:
            scratch.write_text(page, encoding="utf-8")


def _as_dict(part: Diagnosis | Finding) -> dict[str, Any]:
    return {x.name: getattr(part, x.name) for x in fields(part) if x.name != "excerpt"}


def _bullet(text: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(len(row[k]) for row in rows if k < len(row)) for k in range(len(rows[0]))]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]

"""`diagnose`: does cloning these logs learn the operator's noise?"""

import json
import os
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from steadyhand.audit.checks import audit
from steadyhand.checks import checked_seed
from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.wording import describe_operator, reason
from steadyhand.errors import InputError
from steadyhand.files.atomic import PAGE, atomic_path
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.evidence import weigh
from steadyhand.training.loop import one_thread


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """A verdict, its reasons, and the measurements. docs/diagnosis.md explains each."""

    verdict: str  # "confounded", "no_evidence" or "inconclusive"
    reasons: tuple[str, ...]
    notes: tuple[str, ...]  # What was inferred, cut or left out.
    episodes: int
    rows: int
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    seed: int
    operator: dict[str, Any] | None

    def summary(self) -> str:
        """The verdict and its reasons, as text for a terminal."""
        lines = (
            textwrap.fill(reason, 100, initial_indent="- ", subsequent_indent="  ")
            for reason in self.reasons
        )
        extent = f"{self.episodes} episode{'s' * (self.episodes > 1)}, {self.rows} rows"
        return "\n".join([f"Verdict: {self.verdict} ({extent})", *lines])

    def __repr__(self) -> str:
        return self.summary()

    def to_json(self) -> str:
        """Strict JSON: what could not be computed is null."""
        return json.dumps(asdict(self), indent=2, allow_nan=False)

    def save_html(self, path: str | os.PathLike[str], title: str = "") -> None:
        """Write one page that needs no network and runs no script."""
        from steadyhand.pages import fill  # Matplotlib is slow to import.

        page = fill(Path(__file__).with_name("page.html"), title=title, diagnosis=self)
        with atomic_path(path, PAGE) as scratch:
            scratch.write_text(page, encoding="utf-8")


def diagnose(demos: Demonstrations, seed: int | None = 0, *, repair: bool = True) -> Diagnosis:
    """Test whether noise that is correlated over time misleads cloning on these demonstrations."""
    if not isinstance(demos, Demonstrations):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    seed, names = checked_seed(seed), demos.action_names
    with one_thread():
        estimator = Estimator(audit(demos, repair).unwrapped(), seed, Settings(), plain=False)
        evidence = weigh(estimator)
        found = estimator.report(evidence.stage)["operator"] if evidence.stage else None
    reasons = [reason(sign, names) for sign in evidence.signs]
    reasons += [describe_operator(found, names)] if found and evidence.supports_model else []
    sizes = len(demos), len(demos.states)
    return Diagnosis(
        evidence.verdict, tuple(reasons), demos.notes, *sizes, demos.state_names, names, seed, found
    )

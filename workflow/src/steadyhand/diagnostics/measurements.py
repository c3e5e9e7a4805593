"""The measurements that a diagnosis reports, as plain values."""

from dataclasses import dataclass

from steadyhand.diagnostics.correction import Correction
from steadyhand.diagnostics.findings import Finding


@dataclass(frozen=True)
class ActionReport:
    """One action column, in the user's units."""

    name: str
    findings: list[Finding]
    std: float
    residual_std: float
    residual_autocorrelation: list[float]  # From lag 0.
    signs: dict[str, float | None]
    correction: Correction | None  # None where there is no noise, or past the first few actions.


@dataclass(frozen=True)
class InstrumentReport:
    """How well the state `lag` steps back predicts the present one."""

    lag: int
    first_stage_f: float  # In the state's least predictable direction, clustered by episode.
    weakest_correlation: float
    strongest_correlation: float


@dataclass(frozen=True)
class Report:
    """Everything that a diagnosis found."""

    verdict: str  # "confounded", "no_evidence" or "inconclusive"
    reasons: tuple[str, ...]
    notes: tuple[str, ...]  # What was inferred, cut or left out.
    episodes: int
    rows: int
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]
    seed: int
    actions: tuple[ActionReport, ...]  # Those that vary, the most suspect first.
    instruments: tuple[InstrumentReport, ...]

    @property
    def extent(self) -> str:
        return f"{self.episodes} episode{'s' * (self.episodes > 1)}, {self.rows} rows"

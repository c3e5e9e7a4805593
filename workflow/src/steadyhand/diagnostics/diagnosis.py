"""`diagnose`: does cloning these logs learn the operator's noise?"""

import json
import logging
import os
import textwrap
from dataclasses import asdict

import numpy as np
from threadpoolctl import threadpool_limits

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.correction import correct
from steadyhand.diagnostics.findings import Finding
from steadyhand.diagnostics.measurements import ActionReport, InstrumentReport, Report
from steadyhand.diagnostics.signs import autocorrelation
from steadyhand.diagnostics.verdict import Examination, examine, list_names
from steadyhand.files.atomic import PAGE, atomic_path
from steadyhand.seeds import stream
from steadyhand.stats.episodes import ENOUGH_EPISODES
from steadyhand.stats.instruments import WEAK_BELOW, first_stage_strength

logger = logging.getLogger(__name__)

_INSTRUMENT_LAGS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30)
_ACTIONS_DESCRIBED = 3
_NOTHING_TO_CORRECT = (Finding.STEADY, Finding.OUTLIERS, Finding.ECHO)
# How many actions are corrected, and on how many rows. Only confounding is worth a wait.
_FULL_EFFORT, _LIGHT_EFFORT = (8, 10_000), (4, 5_000)


class Diagnosis(Report):
    """A verdict, its reasons, and the measurements. docs/diagnosis.md explains each."""

    def summary(self) -> str:
        """The verdict and its reasons, as text for a terminal."""
        lines = (
            textwrap.fill(reason, 100, initial_indent="- ", subsequent_indent="  ")
            for reason in self.reasons
        )
        heading = f"Verdict: {self.verdict} ({self.extent})"
        return "\n".join([heading, *lines])

    def __repr__(self) -> str:
        return self.summary()

    def to_json(self) -> str:
        """Strict JSON: what could not be computed is null."""
        return json.dumps(asdict(self), indent=2, allow_nan=False)

    def save_html(self, path: str | os.PathLike[str], title: str = "") -> None:
        """Write one page, with plots, that needs no network and runs no script."""
        from steadyhand.diagnostics.page import render  # Matplotlib is slow to import.

        with atomic_path(path, PAGE) as scratch:
            scratch.write_text(render(self, title), encoding="utf-8")


def diagnose(demos: Demonstrations, seed: int = 0) -> Diagnosis:
    """Test whether noise that is correlated over time misleads cloning on these demonstrations."""
    # The matrices are small, and threads would only wait for each other.
    with threadpool_limits(1):
        logger.info("examining the residuals of a cloned policy")
        found = examine(demos, seed)
        actions, instruments = _measure(found, seed)
    sizes = _sizes(actions, trusted=found.verdict == "confounded")
    return Diagnosis(
        found.verdict,
        (*found.reasons, *sizes, *found.notes),
        demos.notes,
        len(demos),
        len(demos.states),
        demos.state_names,
        demos.action_names,
        int(seed),
        actions,
        instruments,
    )


def _measure(
    found: Examination, seed: int
) -> tuple[tuple[ActionReport, ...], tuple[InstrumentReport, ...]]:
    cloning, signs = found.cloning, found.signs
    if cloning is None or signs is None:
        return (), ()
    demos = cloning.demos
    reach = int(np.sort(demos.lengths)[-ENOUGH_EPISODES]) - 2
    lags = min(_INSTRUMENT_LAGS[-1], reach)
    findings: dict[int, list[Finding]] = {}
    largest_first = np.argsort(-signs.unexplained)
    for finding, holds in found.findings.items():
        for action in largest_first[holds[largest_first]].tolist():
            findings.setdefault(action, []).append(finding)
    logger.info("fitting policy and noise together")
    noisy = [action for action in findings if findings[action][0] not in _NOTHING_TO_CORRECT]
    most, rows = _FULL_EFFORT if found.verdict == "confounded" else _LIGHT_EFFORT
    corrections = correct(cloning, noisy[:most], rows, lags, stream(seed, "correction"))
    correlations = autocorrelation(cloning.residuals, demos.step_of_row, lags)
    actions = tuple(
        ActionReport(
            name=demos.action_names[action],
            findings=findings[action],
            std=float(cloning.action_scale[action]),
            residual_std=float(cloning.action_scale[action] * np.sqrt(signs.unexplained[action])),
            residual_autocorrelation=correlations[:, action].tolist(),
            signs={
                name: float(values[action]) if np.isfinite(values[action]) else None
                for name, values in vars(signs).items()
            },
            correction=corrections.get(action),
        )
        for action in findings
    )
    return actions, tuple(_instrument(demos, lag) for lag in _INSTRUMENT_LAGS if lag <= lags)


def _instrument(demos: Demonstrations, lag: int) -> InstrumentReport:
    rows = demos.rows_with_history(lag)
    now, before = demos.states[rows], demos.states[rows - lag]
    strength = first_stage_strength(now, before, demos.episode_of_row[rows])
    strongest, weakest = strength.correlation[[0, -1]].tolist()
    return InstrumentReport(lag, float(strength.f[-1]), weakest, strongest)


def _sizes(actions: tuple[ActionReport, ...], trusted: bool) -> list[str]:
    """How large the confounding is, and whether an instrument bears that out."""
    fits = {
        action.name: action.correction
        for action in actions
        if trusted and action.correction and Finding.CONFOUNDING in action.findings
    }
    sentences = []
    for name, fit in list(fits.items())[:_ACTIONS_DESCRIBED]:
        if fit.noise_model == "white":
            sentences.append(f"For {name} the likelihood finds no noise model that beats white.")
            continue
        low, high = fit.distance_interval
        steps = f"{fit.memory} step{'s' * (fit.memory != 1)}"
        sentences.append(
            f"For {name}, cloning is {fit.distance:.3g} from the corrected policy (root mean "
            f"square; 95% interval {low:.3g} to {high:.3g}). Its noise is {fit.noise_model}, has "
            f"a standard deviation of {fit.noise_std:.3g} and "
            f"{'hardly forgets' if fit.memory is None else f'lasts {steps}'}."
        )
    checks: dict[str, list[str]] = {}
    for name, fit in fits.items():
        if fit.instrument is None:
            text = (
                "The noise in {} outlasts the episodes, so no instrument can check the correction."
            )
        elif not fit.instrument.agrees:
            text = "Likelihood and instrument disagree on {}, so distrust the correction's size."
        elif fit.instrument.first_stage_f < WEAK_BELOW:
            text = "Likelihood and instrument agree on {}, but the instrument is a weak check."
        else:
            text = "Likelihood and instrument agree on {}."
        checks.setdefault(text, []).append(name)
    return sentences + [text.format(list_names(names)) for text, names in checks.items()]

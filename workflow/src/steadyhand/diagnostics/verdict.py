"""The verdict and its reasons. It needs no likelihood, so a method may ask for it too."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.cloning import Cloning, clone
from steadyhand.diagnostics.findings import OMISSIONS, UNDECIDED, Finding, classify
from steadyhand.diagnostics.sample import SHORTEST_EPISODE, choose_rows
from steadyhand.diagnostics.signs import Signs, measure, usable_rows
from steadyhand.seeds import stream
from steadyhand.stats.episodes import ENOUGH_EPISODES
from steadyhand.stats.instruments import WEAK_BELOW, first_stage_strength, varying_columns

_LEAST_ROWS = 200
_ROWS_PER_STATE = 15
_LEAST_PERSISTENCE = 0.2
_NAMES_SHOWN = 3

# Each is filled with the names of the actions and the medians of their signs.
_REASONS = {
    Finding.DRIFT: (
        "The residual of {names} drifts like a random walk: its past predicts all but "
        "{innovation:.1%} of it. Such slow wobble cannot be told from intent that the state omits."
    ),
    Finding.MISSING_SPEED: (
        "The state seems to omit a speed that the expert saw: its last move predicts its next, "
        "beyond what state and action do, and also predicts the residual of {names}."
    ),
    Finding.EPISODE_OFFSETS: (
        "The state seems to omit something that differs by episode, such as a goal: each episode "
        "has its own offset in {names} (F = {episode_f:.1f}, where noise gives about 1)."
    ),
    Finding.CONFOUNDING: (
        "The noise in {names} carries over from step to step (residual autocorrelation "
        "{lag_one:.2f}), and it moves the state. So the state reveals the noise, and cloning "
        "learns to repeat it."
    ),
    Finding.OUTLIERS: (
        "Five rows hold {outliers:.0%} of the variance of {names}, so the rest cannot be examined. "
        "Are they glitches?"
    ),
    Finding.ECHO: (
        "The state gives away the previous value of {names}. Cloning can copy it, and that hides "
        "any memory in the noise. If a state column repeats the action, leave it out."
    ),
    Finding.UNCLEAR: (
        "The residual of {names} (autocorrelation {lag_one:.2f}) is too slow or too uneven to be "
        "called noise. It may be the fit's own error, or something that the state omits."
    ),
    Finding.HARMLESS: (
        "The noise in {names} is correlated over time (residual autocorrelation {lag_one:.2f}), "
        "but there is no sign that it moves the state, so it does not mislead cloning."
    ),
    Finding.WHITE: (
        "The noise in {names} shows no memory beyond what the fit's own error could give "
        "(residual autocorrelation {lag_one:.2f})."
    ),
    Finding.STEADY: (
        "There is no sign of noise in {names}: like states get like actions in every episode."
    ),
}
_OUTWEIGHED = (
    "The residual of {names} is correlated over time (autocorrelation {lag_one:.2f}) and moves "
    "the state. That would be confounding if the state were complete."
)
_WEAK = (
    "The instruments are weak: even the state one step back hardly predicts the present one "
    "(correlation at most {:.2f}). Are the rows in order, and logged at every step?"
)


@dataclass(frozen=True, eq=False)
class Examination:
    verdict: str
    reasons: tuple[str, ...]
    notes: tuple[str, ...]  # What was cut or left out.
    # The reasons, if any, to think that the state omits what the expert saw.
    omissions: dict[Finding, str]
    # These are absent where there is too little to examine.
    cloning: Cloning | None = None
    signs: Signs | None = None
    findings: dict[Finding, np.ndarray] = field(default_factory=dict)


def examine(demos: Demonstrations, seed: int = 0) -> Examination:
    sample, notes = choose_rows(demos, stream(seed, "sample"))
    if shortfall := _shortfall(sample):
        return Examination("inconclusive", (shortfall,), tuple(notes), {})
    if constant := np.compress(~varying_columns(sample.actions), sample.action_names).tolist():
        notes.append(f"Constant actions were left out: {list_names(constant)}.")
    cloning = clone(sample, seed)
    signs = measure(cloning, stream(seed, "signs"))
    findings = classify(signs)

    templates = {finding: _REASONS[finding] for finding in findings}
    omitted = any(finding in OMISSIONS for finding in findings)
    if omitted and Finding.CONFOUNDING in findings:
        templates[Finding.CONFOUNDING] = _OUTWEIGHED
    reasons = {
        finding: _fill(text, findings[finding], cloning.demos.action_names, signs)
        for finding, text in templates.items()
    }
    weak = [] if set(findings) == {Finding.STEADY} else _weak_instruments(cloning.demos)
    if omitted or weak:
        verdict = "inconclusive"
    elif Finding.CONFOUNDING in findings:
        verdict = "confounded"
    elif any(finding in UNDECIDED for finding in findings):
        verdict = "inconclusive"
    else:
        verdict = "no_evidence"
    omissions = {finding: reasons[finding] for finding in OMISSIONS if finding in reasons}
    all_reasons = (*weak, *reasons.values())
    return Examination(verdict, all_reasons, tuple(notes), omissions, cloning, signs, findings)


def list_names(names: Sequence[str]) -> str:
    if len(names) > _NAMES_SHOWN + 1:
        names = [*names[:_NAMES_SHOWN], f"{len(names) - _NAMES_SHOWN} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _shortfall(demos: Demonstrations) -> str | None:
    rows = len(usable_rows(demos.step_of_row))
    needed = max(_LEAST_ROWS, _ROWS_PER_STATE * int(varying_columns(demos.states).sum()))
    if rows == 0:
        return (
            f"The episodes are too short: none has the {SHORTEST_EPISODE} rows that a test needs."
        )
    if len(demos) < ENOUGH_EPISODES:
        return f"There are too few episodes: {len(demos)}, where the tests need {ENOUGH_EPISODES}."
    if rows < needed:
        return (
            f"There are too few rows: {rows} have enough neighbours, and the tests need {needed}."
        )
    for role, values in (("state", demos.states), ("action", demos.actions)):
        if not varying_columns(values).any():
            return f"No {role} column ever changes, so there is no policy to examine."
    return None


def _weak_instruments(demos: Demonstrations) -> list[str]:
    rows = demos.rows_with_history(1)
    now, before = demos.states[rows], demos.states[rows - 1]
    best = first_stage_strength(now, before, demos.episode_of_row[rows]).correlation[0]
    # Between unrelated sets of n columns, the best correlation is about 2·√(n / rows).
    chance = (2 * np.sqrt(now.shape[1]) + np.sqrt(WEAK_BELOW)) / np.sqrt(len(rows))
    return [_WEAK.format(best)] if best < max(chance, _LEAST_PERSISTENCE) else []


def _fill(template: str, chosen: np.ndarray, names: Sequence[str], signs: Signs) -> str:
    medians = {name: np.median(values[chosen]) for name, values in vars(signs).items()}
    return template.format(names=list_names(np.compress(chosen, names).tolist()), **medians)

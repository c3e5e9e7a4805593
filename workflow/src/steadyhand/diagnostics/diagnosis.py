"""`diagnose`: the report on the evidence that the default fit rests on. It fits nothing else."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from steadyhand.audit.checks import audit
from steadyhand.checks import checked_seed
from steadyhand.codes import is_discrete
from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics import wording
from steadyhand.diagnostics.result import Diagnosis, Excerpt
from steadyhand.errors import InputError
from steadyhand.operator.estimator import Estimator, Settings, Stage
from steadyhand.operator.evidence import weigh
from steadyhand.operator.intervals import cost_of_cloning, intervals, within_stops
from steadyhand.training.loop import one_thread

MOST_GROUPS = 12
_EXCERPT_ROWS = 120


def diagnose(demos: Demonstrations, seed: int | None = 0, *, repair: bool = True) -> Diagnosis:
    """Describe the operator, and say whether their noise misleads cloning.

    Where `demos.groups` names several people, each is also diagnosed alone.
    """
    if not isinstance(demos, Demonstrations):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    seed = checked_seed(seed)
    rows: Counter[str] = Counter()
    for name, length in zip(demos.groups, demos.lengths.tolist(), strict=False):
        rows[name] += length
    largest = dict(rows.most_common(MOST_GROUPS)) if len(rows) > 1 else {}
    with one_thread():
        whole = _diagnose_as_one(demos, seed, repair)
        groups = {
            str(name): _diagnose_as_one(_only(demos, name), seed, repair)
            for name in rows
            if name in largest
        }
    left_out = len(rows) - len(groups) if groups else 0
    return replace(whole, notes=demos.notes, groups=groups, groups_left_out=left_out)


def _only(demos: Demonstrations, group: str) -> Demonstrations:
    return demos.select([place for place, name in enumerate(demos.groups) if name == group])


def _diagnose_as_one(demos: Demonstrations, seed: int, repair: bool) -> Diagnosis:
    audited = audit(demos, repair)
    plain = audited.unwrapped()
    names = plain.action_names
    undecided = Diagnosis(
        "inconclusive", (), len(demos), len(demos.states), plain.state_names, names, seed
    )
    undecided = replace(undecided, findings=audited.findings)
    # In these two cases `fit` does not model the operator either.
    if fatal := [finding.message for finding in audited.findings if finding.fatal and repair]:
        return replace(undecided, reasons=(*fatal, wording.REFUSED))
    if is_discrete(plain):
        return replace(undecided, reasons=(wording.DISCRETE,))

    estimator = Estimator(plain, seed, Settings(), plain=False)
    evidence = weigh(estimator)
    reasons = wording.reasons(evidence, names)
    portrait: dict[str, Any] = {}
    if (stage := evidence.stage) and evidence.supports_model:
        found, cost = estimator.report(stage)["operator"], cost_of_cloning(estimator, stage)
        portrait = {
            "operator": found,
            "intervals": intervals(estimator, stage, found),
            "cost_of_cloning": cost,
            "rival": estimator.rival is not None,
            "excerpt": _excerpt(estimator, stage, int(np.argmax(cost["share"]))),
        }
        reasons += wording.consequences(evidence.verdict, found, cost, names)
    signs = tuple(
        {
            "finding": sign.finding.value,
            "actions": [names[action] for action in sign.actions],
            "values": {key: x if np.isfinite(x) else None for key, x in sign.values.items()},
        }
        for sign in evidence.signs
    )
    return replace(
        undecided, verdict=evidence.verdict, reasons=tuple(reasons), signs=signs, **portrait
    )


def _excerpt(estimator: Estimator, stage: Stage, action: int) -> Excerpt:
    """The start of a run, of the longer ones, in which clone and intent differ as is typical."""
    rows = estimator.scored
    clone, intent = (within_stops(estimator, each)[:, action] for each in (estimator.clone, stage))
    gaps = rows.each_run((clone - intent) ** 2) / rows.lengths
    long = np.flatnonzero(rows.lengths >= np.median(rows.lengths))
    run = long[np.argsort(gaps[long])[len(long) // 2]]
    shown = rows.starts[run] + np.arange(min(rows.lengths[run], _EXCERPT_ROWS))
    logged = rows.frame.actions.undo(rows.actions[shown])[:, action]
    logged = np.where(rows.history[shown] >= 0, logged, np.nan)
    return Excerpt(action, logged, intent[shown], clone[shown])

"""Whitened cloning: fit the intent and a model of the operator together, by likelihood.

Given an intent `π`, what is left of the logged actions is the operator's doing: a late and lagging
hand, a wobble, end stops and so on (`operator/` has each equation). Minimise over both

    -log p(actions | states; π, operator) + ½ λ ‖weights‖².

This is the prediction-error method of closed-loop system identification. What an action holds
beyond its forecast from the past is a fresh draw, which has not yet moved the state, so the fit is
not confounded. The policy is `π` alone.

Real logs can break any model. So the result is held against a clone and an instrument: the evidence
behind the diagnosis names a favourite, and replay can overrule it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from steadyhand.checks import require_flag
from steadyhand.comparison.choice import choose
from steadyhand.comparison.instrument import fit_curved_instrument, fit_instrument
from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.wording import describe_operator, reason
from steadyhand.errors import InputError
from steadyhand.methods import tuned_bc
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.evidence import weigh
from steadyhand.operator.record import Bounds
from steadyhand.policy import Policy
from steadyhand.training.loop import one_thread

MODEL, CLONE, INSTRUMENT = "whitened_bc", "tuned_bc", "two_stage"
# The share of replay error that a rival must save to overrule a model that describes the log. A
# clone that has learnt the noise follows logged paths a few percent more closely for it.
_HURDLE = 0.1
_INCOMPLETE = "The state seems to omit speeds, which a wide network copes with better."
_RIVAL = (
    " A quite different policy, with other noise, fits about as well: "
    "more episodes from varied starts would separate the two."
)


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # The most steps that the whole search may take.
    hidden: int | None = None,  # Units in each of two layers: 48, or 64 for wide or large data.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
    cautious: bool = True,  # Return a clone or an instrument where the evidence favours it.
) -> list[Policy]:
    require_flag("cautious", cautious)
    settings, policies = Settings(model, steps, hidden, action_bounds), []
    for demos, seed in zip(datasets, seeds, strict=True):
        with one_thread():
            estimator = Estimator(demos, seed, settings, plain=False)
            policies.append(
                _best(demos, estimator) if cautious else _told(demos, estimator.finish(), MODEL)
            )
    return policies


def _best(demos: Demonstrations, estimator: Estimator) -> Policy:
    """Only the favourite is trained to the end, unless a rival beats it as it stands."""
    seed, evidence = estimator.seed, weigh(estimator)
    finish = {
        MODEL: estimator.finish,
        CLONE: lambda: tuned_bc.clone(demos, seed, estimator.settings),
    }
    favourite = MODEL if evidence.supports_model else CLONE
    why = "" if evidence.supports_model else reason(evidence.signs[0], demos.action_names)
    if favourite == MODEL and tuned_bc.suits_a_wide_network(demos, estimator):
        if tuned_bc.omits_speeds(estimator):
            favourite, why = CLONE, _INCOMPLETE
        elif not any(fit.channel.terms for fit in estimator.settled.found.fits.values()):
            favourite, why = CLONE, "The noise is white."
    candidates = {favourite: finish[favourite]()}
    if evidence.stage is None:
        return _told(demos, candidates[CLONE], CLONE, why, verdict=evidence.verdict)
    lead = evidence.stage.found.operator.channels[0]
    if favourite == MODEL and lead.cause:
        why = "Replay cannot judge it: the surprises that it replays carry the wobble with them."
        return _told(demos, candidates[MODEL], MODEL, why, verdict=evidence.verdict)

    found = candidates[MODEL].info if favourite == MODEL else estimator.report(evidence.stage)
    candidates.setdefault(MODEL, estimator.rough_policy(evidence.stage))
    candidates.setdefault(CLONE, estimator.rough_policy(estimator.clone))
    with suppress(InputError):  # The log may have no two rows in succession.
        is_linear = estimator.settings.model == "linear"
        instrument = fit_instrument(demos) if is_linear else fit_curved_instrument(demos, seed)
        candidates[INSTRUMENT] = replace(instrument, **estimator.limits)
    if favourite == MODEL:
        choice = choose(demos, candidates, MODEL, seed, lead.delay, lead.lag, _HURDLE)
    else:
        choice = choose(demos, candidates, CLONE, seed)
    policy = (
        candidates[choice.name] if choice.name in (favourite, INSTRUMENT) else finish[choice.name]()
    )
    if choice.name != MODEL:
        policy = replace(
            policy, info=candidates[favourite].info | policy.info | {"operator": found["operator"]}
        )
    if choice.name == INSTRUMENT:
        stale = ("penalty", "learning_curve", "rival_noise", "held_out_error")
        info = {key: value for key, value in policy.info.items() if key not in stale}
        policy = replace(policy, info=info | {"model": estimator.settings.model})
    return _told(demos, policy, choice.name, why, choice.sentence, verdict=evidence.verdict)


def _told(demos: Demonstrations, policy: Policy, chosen: str, *why: str, **facts: Any) -> Policy:
    """With the summary of which policy this is, and why."""
    info = policy.info
    opening = {
        MODEL: "Fitted by whitened cloning. "
        + describe_operator(info["operator"], demos.action_names),
        CLONE: "Fitted by tuned cloning (tuned_bc), with no correction.",
        INSTRUMENT: "Fitted with an instrument (two_stage).",
    }
    summary = " ".join(filter(None, [opening[chosen], *why, info["summary"]]))
    summary += _RIVAL * ("rival_noise" in info)
    facts |= {"summary": summary, "chosen": chosen, "whitened": chosen == MODEL}
    return replace(policy, info=info | facts)

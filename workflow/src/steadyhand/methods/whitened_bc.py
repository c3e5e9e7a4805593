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

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from steadyhand.arrays import Bounds
from steadyhand.checks import require_flag
from steadyhand.comparison.choice import choose
from steadyhand.comparison.instrument import fit_curved_instrument, fit_instrument
from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.wording import describe_operator, reason
from steadyhand.errors import InputError
from steadyhand.methods import tuned_bc
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.evidence import Evidence, weigh
from steadyhand.policy import Policy
from steadyhand.training.loop import one_thread

MODEL, CLONE, INSTRUMENT = "whitened_bc", "tuned_bc", "two_stage"
# The share of replay error that a rival must save to overrule a model that describes the log. A
# clone that has learnt the noise follows logged paths a few percent more closely for it.
_HURDLE = 0.1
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
    seed, settings, evidence = estimator.seed, estimator.settings, weigh(estimator)
    finish: dict[str, Callable[[], Policy]] = {
        MODEL: estimator.finish,
        CLONE: partial(tuned_bc.clone, demos, seed, settings),
    }
    told = partial(_told, demos, verdict=evidence.verdict)
    why = _reason_to_clone(demos, estimator, evidence)
    favourite = CLONE if why else MODEL
    policy = finish[favourite]()
    if evidence.stage is None:
        return told(policy, favourite, why)
    lead = evidence.stage.found.operator.channels[0]
    if favourite == MODEL and lead.cause:
        return told(policy, MODEL, "Replay cannot judge it, as surprises carry the wobble too.")

    rough = {MODEL: evidence.stage, CLONE: estimator.clone}
    rivals = {name: estimator.rough_policy(rough[name]) for name in rough if name != favourite}
    with suppress(InputError):  # The log may have no two rows in succession.
        is_linear = settings.model == "linear"
        instrument = fit_instrument(demos) if is_linear else fit_curved_instrument(demos, seed)
        rivals[INSTRUMENT] = replace(instrument, **estimator.limits)
    terms = () if why else (lead.delay, lead.lag, _HURDLE)
    choice = choose(demos, {favourite: policy, **rivals}, favourite, seed, *terms)
    if choice.name == INSTRUMENT:
        found = {key: policy.info[key] for key in ("operator", "noise")}
        policy = rivals[INSTRUMENT]
        policy = replace(policy, info=found | {"model": settings.model} | policy.info)
    elif choice.name != favourite:
        policy = finish[choice.name]()
    return told(policy, choice.name, why, choice.sentence)


def _reason_to_clone(demos: Demonstrations, estimator: Estimator, evidence: Evidence) -> str:
    """Empty if the operator's intent is the favourite."""
    if not evidence.supports_model:
        return reason(evidence.signs[0], demos.action_names)
    if tuned_bc.suits_a_wide_network(demos, estimator):
        if tuned_bc.omits_speeds(estimator):
            return "The state seems to omit speeds, which a wide network copes with better."
        if not any(fit.channel.terms for fit in estimator.settled.found.fits.values()):
            return "The noise is white."
    return ""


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

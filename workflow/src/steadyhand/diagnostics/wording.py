"""Sentences for what was found. Each reason for `inconclusive` ends in a step to take."""

from collections.abc import Sequence
from typing import Any

from steadyhand.operator.evidence import MATERIAL, Evidence, Finding, Sign
from steadyhand.stats.episodes import ENOUGH_EPISODES

_NAMES_SHOWN = 3
_CHUNKS = "Log {}, or fit with the method chunked_bc, which reads the last few states."
# Each is filled with the names of the actions, and the sign's values.
_REASONS = {
    Finding.TOO_SHORT: (
        "The episodes are too short: none has the {needed} rows that a test needs. Log longer "
        "ones, or check the episode column."
    ),
    Finding.FEW_ROWS: "There are too few rows: {rows}, where the tests need {needed}. Log more.",
    Finding.CONSTANT: (
        "No {role} column ever changes, so there is no policy to examine. Choose the columns "
        "with --states and --actions."
    ),
    Finding.WEAK_INSTRUMENTS: (
        "The instruments are weak: even the state one step back hardly predicts the present one "
        "(correlation at most {correlation:.2f}). Put the rows in order, and log every step."
    ),
    Finding.MISSING_SPEED: (
        "The state seems to omit a speed that the operator saw: its last move predicts its next, "
        "and explains {names} as well as any wobble does. " + _CHUNKS.format("the speeds")
    ),
    Finding.DRIFT: (
        "The residual of {names} drifts so smoothly that it holds almost no fresh noise. It may "
        "be a plan or a goal that the state omits, or the log may have been smoothed. "
        + _CHUNKS.format("the goal and the raw signals")
    ),
    Finding.FEW_EPISODES: (
        "There are too few episodes: {episodes}, where the tests need "
        f"{ENOUGH_EPISODES}. Log more, from varied starts."
    ),
    Finding.CONFOUNDING: (
        "The wobble in {names} {tie}. So the state reveals the wobble, and cloning learns to "
        "repeat it."
    ),
    Finding.UNCLEAR: (
        "The residual of {names} comes in rare bursts, which look more like decisions than "
        "noise. The state may omit what prompted them. " + _CHUNKS.format("that")
    ),
    Finding.ECHO: (
        "The state gives away the previous value of {names}. Cloning can copy it, and that hides "
        "any memory in the noise. Leave out the state column that repeats the action."
    ),
    Finding.EPISODE_OFFSETS: (
        "The state seems to omit something that differs by episode, such as a goal: an offset in "
        "each episode makes {offset_share:.0%} of the residual of {names}. Log it as a state "
        "column; until then, the fit aims at its mean."
    ),
    Finding.HARMLESS: (
        "The wobble in {names} is correlated over time (autocorrelation {autocorrelation:.2f}), "
        "but there is no sign that it moves the state, so it does not mislead cloning."
    ),
    Finding.WHITE: (
        "The noise in {names} shows no memory beyond what the fit's own error could give "
        "(autocorrelation {autocorrelation:.2f})."
    ),
    Finding.STEADY: (
        "There is no sign of noise in {names}: like states get like actions in every episode."
    ),
    Finding.DISAGREEMENT: (
        "The model and an instrument at lag {lag} disagree on {names}, so distrust the "
        "correction's size, and try both with `steadyhand compare`."
    ),
}
_CARRIES = "carries over from step to step (autocorrelation {:.2f}), and it moves the state"
_SHARES = "shares a cause with the state's surprises, such as a gust or a noisy sensor"
# These say what the noise is, which an undecided log cannot.
_CONCLUSIONS = (
    Finding.CONFOUNDING,
    Finding.DISAGREEMENT,
    Finding.HARMLESS,
    Finding.WHITE,
    Finding.STEADY,
)
_ALL_CLEAR = _CONCLUSIONS[2:]
REFUSED = (
    "`fit` refuses such logs. Mend them with the help of `steadyhand check` or, if they are as "
    "meant, pass --no-repair."
)
DISCRETE = (
    "The actions are discrete, and a wobble shows only in amounts. `fit` gives a classifier, with "
    "no correction. If a stick or pedal lies behind the codes, log its position."
)
RIVAL = (
    "A quite different intent, with other noise, fits about as well, and the intervals do not "
    "cover it. More episodes from varied starts would separate the two."
)


def reasons(evidence: Evidence, action_names: Sequence[str]) -> list[str]:
    """The sign that decides comes first. No sign clears an action that an earlier one names."""
    told, named = [], set[int]()
    for sign in evidence.signs:
        premature = evidence.verdict == "inconclusive" and sign.finding in _CONCLUSIONS
        if not (premature or (sign.finding in _ALL_CLEAR and named.issuperset(sign.actions))):
            told.append(reason(sign, action_names))
        named.update(sign.actions)
    return list(dict.fromkeys(told))


def consequences(
    verdict: str, found: dict[str, Any], cost: dict[str, Any], action_names: Sequence[str]
) -> list[str]:
    """What follows for cloning, where the model of the operator describes the log."""
    if verdict == "inconclusive":
        return []
    worst = max(range(len(action_names)), key=cost["share"].__getitem__)
    distance = (
        f"A clone lies {cost['distance'][worst]:.3g} from the intent in {action_names[worst]}, "
        f"which is {cost['share'][worst]:.0%} of that action's deviation."
    )
    remedy = f"{distance} `steadyhand fit` aims at the intent."
    parts = {"delay": found["delays"], "lag": found["lags"], "end stops": found["saturated"]}
    missed = list_names([f"the {part}" for part, values in parts.items() if any(values)])
    told = [describe_operator(found, action_names)]
    if verdict == "confounded":
        told.append(remedy)
    elif missed:
        told.append(f"Cloning can still miss the intent, because it ignores {missed}. {remedy}")
    elif cost["share"][worst] > MATERIAL:
        told.append(f"{distance} No sign explains so much, so try both with `steadyhand compare`.")
    return told


def reason(sign: Sign, action_names: Sequence[str]) -> str:
    values = sign.values
    shares = values.get("shared_cause", 0) > values.get("memory", 0)
    return _REASONS[sign.finding].format(
        names=list_names([action_names[action] for action in sign.actions]),
        role="action" if values.get("states") else "state",
        tie=_SHARES if shares else _CARRIES.format(values.get("autocorrelation", 0)),
        **values,
    )


def list_names(names: Sequence[str]) -> str:
    if len(names) > _NAMES_SHOWN + 1:
        names = [*names[:_NAMES_SHOWN], f"{len(names) - _NAMES_SHOWN} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def describe_operator(found: dict[str, Any], action_names: Sequence[str]) -> str:
    """One sentence on the parts of `policy.info["operator"]` that are on."""
    wobble = found["wobble"]
    loudest = max(range(len(action_names)), key=wobble["std"].__getitem__)
    size = f"deviation {wobble['std'][loudest]:.3g} in {action_names[loudest]}"
    memory = f", autocorrelation {wobble['autocorrelation'][1]:.2f}"
    memory += " over all actions" * (len(action_names) > 1)
    traits = [f"{wobble['model']} wobble ({size}{memory * (wobble['model'] != 'white')})"]
    if delay := found["delay"]:
        seconds = found["delay_seconds"]
        traits.append(
            f"a delay of {delay} step{'s' * (delay > 1)}"
            + (f" ({seconds:.3g} s)" if seconds else "")
        )
    if lag := found["lag"]:
        seconds = found["lag_seconds"]
        traits.append(
            f"a lag of {lag:.2f}" + (f" (time constant {seconds:.3g} s)" if seconds else "")
        )
    for part in ("delay", "lag"):
        others = [value * (value != found[part]) for value in found[f"{part}s"]]
        if names := _names_with(others, action_names):
            unit = f" step{'s' * (max(others) > 1)}" * (part == "delay")
            traits.append(f"a {part} of up to {max(others):.2g}{unit} in {names}")
    if found["shared_cause"]:
        traits.append("a cause shared with the state's surprises")
    if stopped := _names_with(found["saturated"], action_names):
        traits.append(f"end stops in {stopped} (up to {max(found['saturated']):.0%} of rows)")
    if any(found["effort"]):
        traits.append("noise that grows with effort")
    if found["unevenness"]:
        traits.append("noise that differs between episodes")
    if found["variety"]:
        traits.append("a memory that differs between episodes")
    if offset := found["offset_std"][loudest]:
        traits.append(f"an offset in each episode (deviation {offset:.3g})")
    if held := _names_with(found["held"], action_names):
        traits.append(f"held actions in {held} (up to {max(found['held']):.0%} of rows)")
    if found["lost"]:
        traits.append(f"{100 * found['lost']:.2g}% of frames lost")
    return f"The operator shows {'; '.join(traits)}."


def _names_with(shares: Sequence[float], names: Sequence[str]) -> str:
    return list_names([name for name, share in zip(names, shares, strict=True) if share])

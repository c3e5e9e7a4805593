"""Sentences for what was found. Each reason for `inconclusive` ends in a step to take."""

from collections.abc import Sequence
from typing import Any

from steadyhand.operator.evidence import Finding, Sign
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
    if found["shared_cause"]:
        traits.append("a cause shared with the state's surprises")
    if stopped := _names_with(found["saturated"], action_names):
        traits.append(f"end stops in {stopped} (up to {max(found['saturated']):.0%} of rows)")
    if any(found["effort"]):
        traits.append("noise that grows with effort")
    if found["unevenness"]:
        traits.append("noise that differs between episodes")
    if offset := found["offset_std"][loudest]:
        traits.append(f"an offset in each episode (deviation {offset:.3g})")
    if held := _names_with(found["held"], action_names):
        traits.append(f"held actions in {held} (up to {max(found['held']):.0%} of rows)")
    if found["lost"]:
        traits.append(f"{found['lost']:.1%} of frames lost")
    return f"The operator shows {'; '.join(traits)}."


def _names_with(shares: Sequence[float], names: Sequence[str]) -> str:
    return list_names([name for name, share in zip(names, shares, strict=True) if share])

"""Telling the state and the action from the names in a file, or saying why that is unsafe."""

from collections.abc import Sequence

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.log_file import Field
from steadyhand.readers.lookup import describe

_LEROBOT_STATE = ("observation.state", "observation.environment_state")


def infer_actions(fields: Sequence[Field]) -> list[Field]:
    free = _candidates(fields)
    found = (
        _starting_with(names.ACTION, free)
        or _starting_with(names.COMMAND, free)
        or _ending_with(names.ACTION | names.COMMAND, free)
        or _lettered("u", free)
        or _lettered("a", free)
    )
    if not found:
        raise _unclear("action", fields)
    # `action_0` beside `action_abs_0` is the same action twice, and only the user knows which.
    stems = {names.stem(field.key) for field in found if names.words(field.key)[-1].isdecimal()}
    if len(stems) > 1 and min(map(len, stems)) == 1:
        raise _unclear("action", found)
    return found


def infer_states(fields: Sequence[Field], prefer_observations: bool) -> list[Field]:
    """`fields` excludes the action. Simulators store their own state beside the observations."""
    free = [field for field in _candidates(fields) if not repeats_action(field.key)]
    if any(field.key == _LEROBOT_STATE[0] for field in free):
        return [field for key in _LEROBOT_STATE for field in free if field.key == key]
    observations = _starting_with(names.OBSERVATION, free)
    states = _starting_with(names.STATE, free)
    if observations and states and not prefer_observations:
        raise _unclear("state", observations + states)
    found = observations or states
    if sum(field.width for field in found) > 1 or (found and found[0].key.lower() != "state"):
        return found
    # A lone `state` is often a mode, and `x1` one coordinate of many: trust such a name only if
    # it leaves no other column unexplained.
    found = (
        found
        or _ending_with(names.OBSERVATION | names.STATE, free)
        or _lettered("s", free)
        or _lettered("x", free)
    )
    if not found or len(found) < len(free):
        raise _unclear("state", fields)
    return found


def repeats_action(key: str) -> bool:
    """Whether the name is like `prev_action` or `obs/actions`."""
    stem = names.stem(key)
    if (names.ACTION | names.COMMAND).isdisjoint(stem):
        return False
    inside_observation = stem[0] in names.OBSERVATION and stem[-1] in {"action", "actions"}
    return inside_observation or not names.EARLIER.isdisjoint(stem)


def is_bookkeeping(key: str) -> bool:
    patterns = names.EPISODE, names.SESSION, names.STEP, names.CLOCK, names.END, names.START
    return any(names.called(pattern, key) for pattern in (*patterns, names.BOOKKEEPING))


def _is_about_another(key: str) -> bool:
    """True of `action_noise_x` and `next_obs/x`, but not of `obs/next_waypoint`."""
    group = names.stem(key.partition("/")[0])
    return not names.ABOUT.isdisjoint(group[:2] + names.stem(key)[-1:])


def _candidates(fields: Sequence[Field]) -> list[Field]:
    usable = {
        field.key: field
        for field in fields
        if names.stem(field.key)
        and not _is_about_another(field.key)
        and not is_bookkeeping(field.key)
    }
    # One bad cell can make `state_3` look like text. It must be reported, not quietly left out.
    numbered = {names.stem(key) for key, field in usable.items() if field.kind == "number"}
    return [
        usable[key]
        for key in names.in_column_order(usable)
        if usable[key].kind == "number"
        or (usable[key].kind == "text" and names.stem(key) in numbered)
    ]


def _starting_with(first_words: set[str], fields: list[Field]) -> list[Field]:
    found = [
        field
        for field in fields
        if names.words(field.key)[0] in first_words
        and (first_words != names.ACTION or names.EARLIER.isdisjoint(names.words(field.key)))
    ]
    # The array `actions` is complete: `actions_abs` beside it is another view of the same.
    whole = [field for field in found if len(names.words(field.key)) == 1 and field.shape]
    return whole if len(whole) == 1 else found


def _ending_with(last_words: set[str], fields: list[Field]) -> list[Field]:
    """`steer_cmd` and `throttle_cmd`, or one vector such as `expert_action`."""
    found = [
        field
        for field in fields
        if names.stem(field.key)[-1] in last_words and not repeats_action(field.key)
    ]
    are_scalars = all(not f.shape and names.words(f.key)[-1] in last_words for f in found)
    return found if are_scalars or len({names.stem(field.key) for field in found}) == 1 else []


def _lettered(letter: str, fields: list[Field]) -> list[Field]:
    return [field for field in fields if names.stem(field.key) == (letter,)]


def _unclear(role: str, fields: Sequence[Field]) -> InputError:
    candidates = [field for field in fields if not is_bookkeeping(field.key)] or fields
    return InputError(
        f"cannot tell which columns are the {role}; name them with --{role}s ({role}s= in Python). "
        f"Candidates: {describe(candidates)}"
    )

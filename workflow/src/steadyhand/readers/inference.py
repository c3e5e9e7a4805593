"""Telling the state and the action from the names in a file, or saying why that is unsafe."""

from collections import Counter
from collections.abc import Sequence

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.log_file import Field
from steadyhand.readers.lookup import describe

_LEROBOT_STATE = ("observation.state", "observation.environment_state")
_DOING = names.ACTION | names.COMMAND


def infer_actions(fields: Sequence[Field]) -> list[Field]:
    free = [
        field
        for field in _candidates(fields)
        if names.ABOUT.isdisjoint(names.stem(field.key)[1:2] + names.stem(field.key)[-1:])
        if not repeats_action(field.key)
    ]
    named = _starting_with(names.ACTION, free)
    signals = [field for field in free if names.stem(field.key)[-1] not in names.SETTING]
    commands = _starting_with(names.COMMAND, signals) or _ending_with(_DOING, signals)
    found = named or commands or _lettered("u", free) or _lettered("a", free)
    if not found:
        raise unclear("action", fields)
    # Beside `cmd_x`, `act_pos` may well be the actual position.
    if commands and {names.stem(f.key)[0] for f in named if names.stem(f.key)[1:]} == {"act"}:
        raise unclear("action", named + commands)
    # `action_0` beside `action_abs_0` is the same action twice, and only the user knows which.
    widths = Counter(names.stem(field.key) for field in found for _ in range(field.width))
    vectors = [stem for stem, width in widths.items() if width > 1]
    views = {frozenset(names.VIEW.intersection(stem)) for stem in vectors}
    plain = {tuple(word for word in stem if word not in names.VIEW) for stem in widths}
    extends = len(vectors) > 1 and min(map(len, vectors)) == 1
    if extends or len(views) > 1 or len(plain) < len(widths):
        raise unclear("action", found)
    return found


def infer_states(fields: Sequence[Field], prefer_observations: bool) -> list[Field]:
    """`fields` excludes the action. Simulators store their own state beside the observations."""
    free = [field for field in _candidates(fields) if not repeats_action(field.key)]
    if any(field.key == _LEROBOT_STATE[0] for field in free):
        return [field for key in _LEROBOT_STATE for field in free if field.key == key]
    observations = _starting_with(names.OBSERVATION, free)
    states = _starting_with(names.STATE, free)
    if observations and states and not prefer_observations:
        raise unclear("state", observations + states)
    found = observations or states
    if sum(field.width for field in found) > 1 or (found and found[0].key.lower() != "state"):
        return found
    # A lone `state` is often a mode, and `x1` one coordinate of many: trust such a name only if
    # it leaves no other column unexplained.
    found = found or _ending_with(names.OBSERVATION | names.STATE, free)
    found = found or _lettered("s", free) or _lettered("x", free)
    if not found or any(field.kind == "number" and field not in found for field in free):
        raise unclear("state", fields)
    return found


def repeats_action(key: str) -> bool:
    """Whether the name is like `prev_action` or `obs/actions`."""
    stem = names.stem(key)
    if _DOING.isdisjoint(stem):
        return False
    inside_observation = stem[0] in names.OBSERVATION and stem[-1] in {"action", "actions"}
    return inside_observation or not names.EARLIER.isdisjoint(stem)


def unclear(role: str, fields: Sequence[Field]) -> InputError:
    candidates = [field for field in fields if not _is_bookkeeping(field.key)] or fields
    return InputError(
        f"cannot tell which columns are the {role}; name them with --{role}s ({role}s= in Python). "
        f"Candidates: {describe(candidates)}"
    )


def _is_bookkeeping(key: str) -> bool:
    patterns = names.EPISODE, names.OWNER, names.STEP, names.CLOCK, names.END, names.START
    return any(names.called(each, key) for each in (*patterns, names.HUMAN, names.BOOKKEEPING))


def _candidates(fields: Sequence[Field]) -> list[Field]:
    stems = {field.key: names.stem(field.key) for field in fields if names.stem(field.key)}
    cores = {key: frozenset(stem) - names.ABOUT - {"is", "log", "t"} for key, stem in stems.items()}
    things = {cores[key] for key, stem in stems.items() if names.ABOUT.isdisjoint(stem)}

    def is_candidate(field: Field) -> bool:
        stem, core = stems[field.key], cores[field.key]
        # `state_x_std` is about `state_x`, but `state_mean_speed` is about no other column.
        is_about = not names.ABOUT.isdisjoint(stem) and (core in things or core <= names.ROLE)
        # Text such as `12%` or `open` must be reported, not left out. A lone `state` is a mode.
        is_label = field.key.lower() == "state" or not names.SETTING.isdisjoint(stem)
        is_data = field.kind == "number" or (field.kind == "text" and not is_label)
        return is_data and not is_about and names.METADATA.isdisjoint(stem)

    usable = {f.key: f for f in fields if f.key in stems and is_candidate(f)}
    return [usable[key] for key in names.in_column_order(usable) if not _is_bookkeeping(key)]


def _starting_with(first_words: set[str], fields: list[Field]) -> list[Field]:
    found = [field for field in fields if names.words(field.key)[0] in first_words]
    # The array `actions` is complete: `actions_abs` beside it is another view of the same.
    whole = [field for field in found if len(names.words(field.key)) == 1 and field.shape]
    return whole if len(whole) == 1 else found


def _ending_with(last_words: set[str], fields: list[Field]) -> list[Field]:
    """`steer_cmd` and `throttle_cmd`, or one vector such as `expert_action`."""
    found = [field for field in fields if names.stem(field.key)[-1] in last_words]
    are_scalars = all(not f.shape and names.words(f.key)[-1] in last_words for f in found)
    return found if are_scalars or len({names.stem(field.key) for field in found}) == 1 else []


def _lettered(letter: str, fields: list[Field]) -> list[Field]:
    return [field for field in fields if names.stem(field.key) == (letter,)]

"""One-line complaints about a config, each naming its key."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import Any

from steadyhand.errors import InputError

Key = Sequence[str | int]


def complaint(key: Key, problem: str) -> InputError:
    return InputError(f"{'.'.join(map(str, key)) or 'top level'}: {problem}")


def unknown(key: Key, kind: str, known: Iterable[str]) -> InputError:
    """The last part of `key` is none of the `known` names."""
    names = list(known)
    if close := difflib.get_close_matches(str(key[-1]).lower(), names, n=1):
        return complaint(key, f"unknown {kind}; did you mean {close[0]}?")
    return complaint(key, f"unknown {kind}; choose from: {', '.join(names) or '(there are none)'}")


def wrong_type(key: Key, value: Any, expected: str) -> InputError:
    problem = f"expected {expected}, not {'nothing' if value is None else repr(value)}"
    number = re.fullmatch(r"([-+]?\d+)(\.\d*)?[eE]([-+]?)(\d{1,2})", str(value))
    if isinstance(value, str) and number:
        whole, fraction, sign, power = number.groups()
        fixed = f"{whole}{fraction or '.0'}e{sign or '+'}{power}"
        if float(value).is_integer():
            fixed = str(int(float(value)))
        problem += f", which YAML reads as text; write {fixed}"
    elif expected == "text" and not isinstance(value, list | dict | None):
        problem += "; put it in quotes"
    return complaint(key, problem)

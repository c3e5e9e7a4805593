"""Checks on the numbers that describe a noise or an operator. `key` says where one stands."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from steadyhand.errors import InputError

MAX_STEPS = 1000


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))


def numbers(key: str, values: Any) -> tuple[float, ...]:
    if not (isinstance(values, list | tuple | np.ndarray) and all(map(is_number, values))):
        raise InputError(f"{key} must be a list of numbers, not {values!r}")
    return tuple(map(float, values))


def check_above(key: str, value: Any, limit: float) -> None:
    if not (is_number(value) and value > limit):
        raise InputError(f"{key} must be a number above {limit}, not {value!r}")


def check_share(key: str, value: Any) -> None:
    if not (is_number(value) and 0 <= value < 1):
        raise InputError(f"{key} must be at least 0 and below 1, not {value!r}")


def check_steps(key: str, value: Any) -> None:
    if not (is_number(value) and isinstance(value, Integral) and 0 <= int(value) <= MAX_STEPS):
        raise InputError(f"{key} must be a whole number, 0 to {MAX_STEPS}, not {value!r}")


def check_keys(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"{owner}: unknown key {key!r}; choose from {', '.join(known)}")

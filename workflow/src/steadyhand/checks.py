"""Checks of the arguments that several functions take."""

import math
import operator
from contextlib import suppress
from numbers import Real
from typing import Any

from steadyhand.errors import InputError


def whole_number(name: str, value: Any, least: float = 1) -> int:
    """`value` as an int, if it is Python's, NumPy's or torch's integer of at least `least`."""
    with suppress(TypeError):
        if not isinstance(value, bool) and operator.index(value) >= least:
            return operator.index(value)
    limit = f" of at least {least}" if least > -math.inf else ""
    raise InputError(f"{name} must be a whole number{limit}, not {value!r}")


def checked_seed(seed: Any) -> int:
    """Every result can be repeated, so None means the default seed, not a random one."""
    return 0 if seed is None else whole_number("seed", seed, least=-math.inf)


def require_non_negative(**options: Any) -> None:
    for name, value in options.items():
        if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
            raise InputError(f"{name} must be a number of at least 0, not {value!r}")


def require_flag(name: str, value: Any) -> None:
    if value not in (True, False):
        raise InputError(f"{name} must be true or false, not {value!r}")

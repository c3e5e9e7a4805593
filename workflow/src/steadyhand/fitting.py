"""`fit` and `fit_many`: find a method by name, check its options and run it."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from numbers import Integral
from typing import Any

import numpy as np

from steadyhand import methods
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy

DEFAULT_METHOD = "whitened_bc"
# Any method may be offered these, so that one call can compare several. One that has no use
# for them does not receive them.
SHARED_OPTIONS = ("simulator", "horizon", "action_bounds", "steps")


def method_names() -> list[str]:
    found = pkgutil.iter_modules(methods.__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def fit(
    demos: Demonstrations, method: str = DEFAULT_METHOD, seed: int = 0, **options: Any
) -> Policy:
    """Learn a policy from demonstrations. docs/methods.md lists the methods and their options."""
    return fit_many([demos], method, [seed], **options)[0]


def fit_many(
    datasets: Sequence[Demonstrations],
    method: str = DEFAULT_METHOD,
    seeds: Sequence[int] | None = None,
    **options: Any,
) -> list[Policy]:
    """Learn one policy for each data set, side by side. Each equals what `fit` gives alone."""
    if not datasets or not all(isinstance(demos, Demonstrations) for demos in datasets):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    seeds = [int(seed) for seed in (range(len(datasets)) if seeds is None else seeds)]
    if len(seeds) != len(datasets):
        raise InputError(f"{len(seeds)} seeds for {len(datasets)} data sets")
    if len({(demos.states.shape[1], demos.actions.shape[1]) for demos in datasets}) > 1:
        raise InputError("data sets trained side by side need the same numbers of columns")
    if method not in method_names():
        raise InputError(f"unknown method {method!r}; choose from {', '.join(method_names())}")

    fit_method = import_module(f"steadyhand.methods.{method}").fit
    options = {name: value for name, value in options.items() if value is not None}
    for name in ("steps", "horizon"):
        if name in options and not (isinstance(options[name], Integral) and options[name] >= 1):
            raise InputError(f"{name} must be a whole number of at least 1, not {options[name]!r}")
    bounds = {}
    if "action_bounds" in options:
        low, high = _per_column(options["action_bounds"], datasets[0].actions.shape[1])
        options["action_bounds"] = low, high
        bounds = {"low": low, "high": high}

    policies = fit_method(datasets, seeds, **_accepted(options, method, fit_method))
    return [
        replace(
            policy,
            state_names=demos.state_names,
            action_names=demos.action_names,
            info={"method": method, "seed": seed, **policy.info},
            **bounds,
        )
        for policy, demos, seed in zip(policies, datasets, seeds, strict=True)
    ]


def _accepted(options: dict[str, Any], method: str, fit_method: Callable) -> dict[str, Any]:
    """The options that the method takes. Raises if one is unknown or a required one is missing."""
    parameters = inspect.signature(fit_method).parameters.values()
    known = {each.name: each for each in parameters if each.kind is each.KEYWORD_ONLY}
    for name in options:
        if name not in known and name not in SHARED_OPTIONS:
            raise InputError(f"{method} has no option {name!r}; it takes {', '.join(known)}")
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in options:
            raise InputError(f"{method} cannot run without the option {name!r}")
    return {name: value for name, value in options.items() if name in known}


def _per_column(bounds: Any, columns: int) -> tuple[np.ndarray, np.ndarray]:
    try:
        low, high = (np.broadcast_to(np.asarray(side, float), columns).copy() for side in bounds)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"action_bounds must be (low, high), each one number or {columns} numbers"
        ) from error
    if not (low < high).all():
        raise InputError("action_bounds: each low bound must lie below its high bound")
    return low, high

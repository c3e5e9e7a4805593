"""`fit` and `fit_many`: find a method by name, check its options and run it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from steadyhand.arrays import as_numbers
from steadyhand.audit.checks import audit
from steadyhand.audit.policies import on_logged_values, options_for
from steadyhand.checks import checked_seed, whole_number
from steadyhand.codes import minding_codes
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.plugins import load_plugin, parameters_of, plugins
from steadyhand.policy import Policy

DEFAULT_METHOD = "whitened_bc"
# Any method may be offered these, so that one call can compare several. One that has no use
# for them does not receive them.
SHARED_OPTIONS = ("simulator", "horizon", "action_bounds", "steps")


def method_names() -> list[str]:
    return list(plugins("methods"))


def fit(
    demos: Demonstrations, method: str = DEFAULT_METHOD, seed: int | None = 0, **options: Any
) -> Policy:
    """Learn a policy from demonstrations. docs/methods.md lists the methods and their options."""
    return fit_many([demos], method, [seed], **options)[0]


def fit_many(
    datasets: Sequence[Demonstrations],
    method: str = DEFAULT_METHOD,
    seeds: Sequence[int | None] | None = None,
    *,
    repair: bool = True,
    **options: Any,
) -> list[Policy]:
    """Learn one policy for each data set, side by side. Each equals what `fit` gives alone.

    Each is audited first. With `repair=False` it is fitted as it is, whatever the audit finds.
    """
    if not datasets or not all(isinstance(demos, Demonstrations) for demos in datasets):
        raise InputError("expected Demonstrations, from read() or Demonstrations.from_episodes()")
    if not isinstance(seeds, Iterable | None):
        raise InputError(f"seeds must hold one seed for each data set, not {seeds!r}")
    numbers = [checked_seed(seed) for seed in (range(len(datasets)) if seeds is None else seeds)]
    if len(numbers) != len(datasets):
        raise InputError(f"{len(numbers)} seeds for {len(datasets)} data sets")
    if len({(demos.states.shape[1], demos.actions.shape[1]) for demos in datasets}) > 1:
        raise InputError("data sets trained side by side need the same numbers of columns")

    fit_method = load_plugin("methods", method).fit
    options = {name: value for name, value in options.items() if value is not None}
    if "action_bounds" not in options:  # Bounds declare that every value within them is valid.
        fit_method = minding_codes(fit_method, method)
    counts = ["steps"] if _finds_horizon(fit_method, options) else ["steps", "horizon"]
    options |= {x: whole_number(x, options[x]) for x in counts if x in options}
    if "action_bounds" in options:
        options["action_bounds"] = checked_bounds(options["action_bounds"], datasets[0].actions)
    _accepted(options, method, fit_method)
    audits = [audit(demos, repair) for demos in datasets]
    for each in audits if repair else ():
        each.require_usable()

    # Data sets are trained side by side unless their angles call for different columns.
    policies: dict[int, Policy] = {}
    for wraps in dict.fromkeys(each.wraps for each in audits):
        places = [place for place, each in enumerate(audits) if each.wraps == wraps]
        plain, given = [audits[place].unwrapped() for place in places], options_for(wraps, options)
        try:
            fitted = fit_method(
                plain, [numbers[place] for place in places], **_accepted(given, method, fit_method)
            )
        except InputError as error:
            if repairs := [x.message for at in places for x in audits[at].findings if x.repaired]:
                raise InputError(f"{error}, after this repair: {repairs[0]}") from error
            raise
        for place, policy, demos in zip(places, fitted, plain, strict=True):
            info = {"method": method, "seed": numbers[place], **_state_range(policy, demos)}
            policy = replace(policy, info=info | policy.info)
            if bounds := given.get("action_bounds"):  # The method may have found narrower ones.
                policy = replace(
                    policy, low=np.clip(policy.low, *bounds), high=np.clip(policy.high, *bounds)
                )
            policies[place] = on_logged_values(policy, audits[place])
    return [policies[place] for place in range(len(datasets))]


def _accepted(options: dict[str, Any], method: str, fit_method: Callable) -> dict[str, Any]:
    """The options that the method takes. Raises if one is unknown or a required one is missing."""
    parameters = list(parameters_of(fit_method).values())[2:]
    known = {each.name: each for each in parameters if each.kind is not each.VAR_KEYWORD}
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in options:
            raise InputError(f"{method} cannot run without the option {name!r}")
    if len(known) < len(parameters):  # It takes `**options`.
        return options
    if unknown := [name for name in options if name not in (*known, *SHARED_OPTIONS)]:
        raise InputError(f"{method} has no option {unknown[0]!r}; it takes {', '.join(known)}")
    return {name: value for name, value in options.items() if name in known}


def _finds_horizon(fit_method: Callable, options: dict[str, Any]) -> bool:
    """Whether the method is asked to choose the horizon, and can."""
    horizon = parameters_of(fit_method).get("horizon")
    allowed = get_args(horizon.annotation) if horizon else ()
    return str(options.get("horizon")) == "auto" and Literal["auto"] in allowed


def _state_range(policy: Policy, demos: Demonstrations) -> dict[str, list]:
    """Where the states lie, if the policy's scaling does not say. ONNX export needs to know."""
    if np.any(policy.state_offset) or policy.angles:
        return {}
    return {"state_range": [demos.states.min(0).tolist(), demos.states.max(0).tolist()]}


def checked_bounds(bounds: Any, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`(low, high)` with one number for each column of the logged `actions`."""
    columns = actions.shape[1]
    try:
        low, high = (np.broadcast_to(as_numbers(side, "bounds"), columns).copy() for side in bounds)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"action_bounds must be (low, high), each one number or {columns} numbers"
        ) from error
    # Two arrays, such as a Gymnasium space's low and high, leave no doubt.
    is_plain = isinstance(bounds, tuple | list) and all(type(x) is np.ndarray for x in bounds)
    if columns == 2 and not is_plain and _look_like_ranges(low, high, actions):
        lows, highs = np.transpose([low, high]).tolist()
        raise InputError(
            "action_bounds is (low, high), but this looks like a range for each column: "
            f"for that, give low {lows} and high {highs}; if it is as meant, pass two NumPy arrays"
        )
    if not (low < high).all():
        raise InputError("action_bounds: each low bound must lie below its high bound")
    return low, high


def _look_like_ranges(first: np.ndarray, second: np.ndarray, actions: np.ndarray) -> bool:
    """Whether `first` and `second` fit two columns better as their ranges than as low and high.

    Noise carries actions past true bounds too. The two bounds that both readings share show how
    often, and a misreading cuts off far more at the other two.
    """
    (a, b), (c, d), (left, right) = first, second, actions.T
    shared = np.mean((left < a) | (right > d))
    disputed = np.mean(((c < left) & (left <= b)) | ((c <= right) & (right < b)))
    return bool(a < b and c < d and (a >= c or b >= d or disputed > 2 * shared + 0.01))

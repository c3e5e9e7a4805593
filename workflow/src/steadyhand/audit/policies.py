"""Between a method, which sees repaired and unwrapped logs, and a user, who has logged values."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from steadyhand.audit.angles import Angle, unwrap_actions, unwrap_states
from steadyhand.audit.checks import Audit
from steadyhand.inputs import rewrap
from steadyhand.policy import Policy
from steadyhand.simulator import Simulator

_EPISODES_KEPT = 100  # For each finding, so that a policy's size does not grow with its log.


def options_for(angles: Sequence[Angle], options: dict[str, Any]) -> dict[str, Any]:
    """A method's bounds and simulator, in the unwrapped columns."""
    options = dict(options)
    if angles and "simulator" in options:
        options["simulator"] = partial(_simulate, options["simulator"], angles)
    if "action_bounds" in options:
        low, high = options["action_bounds"] = tuple(map(np.copy, options["action_bounds"]))
        for angle in angles:
            if angle.action and angle.cut is not None:
                low[angle.column], high[angle.column] = angle.cut, angle.cut + angle.period
    return options


def on_logged_values(policy: Policy, audit: Audit) -> Policy:
    """A policy fitted to `audit.unwrapped()`, made to take and give what the log holds."""
    findings = [
        {
            name: list(value[:_EPISODES_KEPT]) if isinstance(value, tuple) else value
            for name, value in asdict(finding).items()
        }
        for finding in audit.findings
    ]
    info: dict[str, Any] = policy.info | {"audit": findings}
    if said := [each.message for each in audit.findings if each.kind != "saturation"]:
        summary = info.get("summary", f"Fitted with {info['method']}.")
        info["summary"] = "\n".join([*said, summary])
    names: dict[str, Any] = {
        "state_names": audit.demos.state_names,
        "action_names": audit.demos.action_names,
    }
    if not audit.wraps:
        return replace(policy, info=info, **names)
    states = [angle for angle in audit.wraps if not angle.action]
    circles = [angle for angle in states if angle.cut is None]
    own_periods = policy.periods or (2 * np.pi,) * len(policy.angles)
    return replace(
        policy,
        info=info,
        angles=(*(angle.column for angle in circles), *policy.angles),
        periods=(*(angle.period for angle in circles), *own_periods),
        state_wraps=tuple((x.column, x.cut, x.period) for x in states if x.cut is not None),
        action_wraps=_action_wraps(audit.wraps),
        **names,
    )


def _action_wraps(angles: Sequence[Angle]) -> tuple[tuple, ...]:
    return tuple(
        (angle.column, angle.low, angle.period, *[angle.base] * (angle.base is not None))
        for angle in angles
        if angle.action
    )


def on_unwrapped_values(act: Callable, angles: Sequence[Angle], states: np.ndarray) -> np.ndarray:
    """Ask a function that takes and gives what the log holds, in the unwrapped columns."""
    logged = _as_logged(states, angles)
    return unwrap_actions(act(logged), angles, logged)


def _simulate(
    simulator: Simulator, angles: Sequence[Angle], states: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    logged = _as_logged(states, angles)
    moved = simulator(logged, rewrap(actions, _action_wraps(angles), logged))
    return unwrap_states(_in_turn(moved, angles), angles)


def _as_logged(states: np.ndarray, angles: Sequence[Angle]) -> np.ndarray:
    circles = [angle for angle in angles if angle.cut is None]
    n = states.shape[1] - len(circles)
    logged = states[:, :n].copy()
    for angle, cosine in zip(circles, states[:, n:].T, strict=True):
        turns = np.arctan2(states[:, angle.column], cosine) / (2 * np.pi)
        logged[:, angle.column] = turns * angle.period
    return _in_turn(logged, angles)


def _in_turn(states: np.ndarray, angles: Sequence[Angle]) -> np.ndarray:
    return rewrap(states, [(x.column, x.low, x.period) for x in angles if not x.action], states)

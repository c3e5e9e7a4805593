"""Angles that wrap: columns that span one turn, and jump by a turn where they meet its end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from steadyhand.audit.finding import Fault
from steadyhand.demonstrations import Demonstrations
from steadyhand.inputs import encode, wrap

_PERIODS = (2 * np.pi, 360.0)
_SLACK = 0.02  # Of a turn, by which rounding or noise may carry a value past its ends.
_ABSURD = 0.25  # Of a turn past its ends. Such a value is left as it is, to be found as a glitch.
_STRAY_SHARE = 0.03  # Of the rows may lie outside the turn, as glitches do.
_SURE_WRAPS = 5  # Fewer may be chance, which is no ground for a refusal.
_EMPTY_ARC = 0.1  # Of a turn. An angle that never enters so much of the circle can be cut there.


@dataclass(frozen=True)
class Angle:
    column: int
    action: bool
    period: float
    low: float  # The log writes it between `low` and `low + period`.
    cut: float | None  # A direction that it never takes; None if it goes all the way round.
    base: int | None = None  # For an action, the state angle that it is measured from.


def find_angles(demos: Demonstrations) -> tuple[tuple[Angle, ...], list[Fault]]:
    angles: list[Angle] = []
    faults = []
    rows = np.flatnonzero(demos.history > 0)
    for action, table in enumerate((demos.states, demos.actions)):
        for column, values in enumerate(table.T):
            if not (found := _turn(np.ascontiguousarray(values), rows)):
                continue
            period, low, jumps = found
            angle = Angle(column, bool(action), period, low, None)
            angle = replace(angle, cut=_cut(values[_inside(values, period, low)], period))
            if action and angle.cut is None:
                angle = _measured_from_a_state(angle, demos, angles)
                if angle.cut is None and len(jumps) < _SURE_WRAPS:
                    continue
            name = (demos.action_names if action else demos.state_names)[column]
            faults.append(_fault(angle, jumps, name))
            angles += [] if faults[-1].fatal else [angle]
    return tuple(angles), faults


def unwrap(demos: Demonstrations, angles: Sequence[Angle]) -> Demonstrations:
    """The same log in columns that do not jump, as a method should see it."""
    if not angles:
        return demos
    circles = [angle for angle in angles if angle.cut is None]
    cosines = tuple(f"cos({demos.state_names[angle.column]})" for angle in circles)
    return replace(
        demos,
        states=unwrap_states(demos.states, angles),
        actions=unwrap_actions(demos.actions, angles, demos.states),
        state_names=demos.state_names + cosines,
    )


def unwrap_actions(actions: np.ndarray, angles: Sequence[Angle], states: np.ndarray) -> np.ndarray:
    return _recut(actions, [angle for angle in angles if angle.action], states)


def unwrap_states(states: np.ndarray, angles: Sequence[Angle]) -> np.ndarray:
    circles = [angle for angle in angles if angle.cut is None]
    arcs = [angle for angle in angles if angle.cut is not None and not angle.action]
    plain = _recut(states, arcs, states)
    if circles:
        columns, periods = zip(*((angle.column, angle.period) for angle in circles), strict=True)
        plain = encode(plain, columns, periods)
    for angle in circles:
        outside = ~_inside(states[:, angle.column], angle.period, angle.low, _ABSURD)
        plain[outside, angle.column] = states[outside, angle.column]
    return plain


def _recut(table: np.ndarray, angles: Sequence[Angle], states: np.ndarray) -> np.ndarray:
    table = table.copy()
    for angle in angles:
        assert angle.cut is not None
        values = table[:, angle.column]
        turned = values if angle.base is None else values - states[:, angle.base]
        inside = _inside(values, angle.period, angle.low, _ABSURD)
        values[inside] = wrap(turned, angle.cut, angle.period)[inside]
    return table


def _inside(values: np.ndarray, period: float, low: float, slack: float = _SLACK) -> np.ndarray:
    return np.abs(values - low - period / 2) <= (0.5 + slack) * period


def _turn(values: np.ndarray, rows: np.ndarray) -> tuple[float, float, np.ndarray] | None:
    """The period, the low end and the rows just after a wrap, if the column wraps."""
    steps = values[rows] - values[rows - 1]
    for period in _PERIODS:
        if not (far := np.abs(steps) > period / 2).any():
            continue
        for low in (-period / 2, 0.0):
            inside = _inside(values, period, low)
            jumps = rows[far & inside[rows] & inside[rows - 1]]
            if inside.mean() < 1 - _STRAY_SHARE or not jumps.size or far.all():
                continue
            # An angle crowds up to the ends of its turn and stops. A mere tail thins out past them.
            past = np.abs(values - low - period / 2) / period - 0.5
            if np.sum(inside & (past > -0.1)) < 5 + 10 * np.sum(~inside & (past < _ABSURD)):
                continue
            # Read the short way round, a wrap is a step like any other. A switch between two
            # limits is not, and it lands on the same numbers every time.
            short = period - np.abs(values[jumps] - values[jumps - 1])
            ordinary = np.quantile(np.abs(steps[~far]), 0.95)
            ends = np.r_[values[jumps], values[jumps - 1]]
            on_limits = np.isin(ends, [values[inside].min(), values[inside].max()]).mean()
            if np.median(short) < min(2 * ordinary, period / 6) and (
                on_limits < 0.5 or jumps.size < 3
            ):
                return period, low, jumps
    return None


def _cut(values: np.ndarray, period: float) -> float | None:
    """The middle of the widest arc that is never entered, on the turn that centres the rest."""
    ordered = np.sort(values % period)
    gaps = np.diff(ordered, append=ordered[0] + period)
    if gaps.max() < _EMPTY_ARC * period:
        return None
    return float(wrap(ordered[gaps.argmax()] + gaps.max() / 2, -0.75 * period, period))


def _measured_from_a_state(angle: Angle, demos: Demonstrations, known: Sequence[Angle]) -> Angle:
    """A target that goes all the way round usually stays near the angle that it commands."""
    leads = {
        other.column: demos.actions[:, angle.column] - demos.states[:, other.column]
        for other in known
        if not other.action and other.period == angle.period
    }
    if not leads:
        return angle
    base = max(leads, key=lambda at: abs(np.exp(2j * np.pi / angle.period * leads[at]).mean()))
    return replace(angle, base=base, cut=_cut(leads[base], angle.period))


def _fault(angle: Angle, jumps: np.ndarray, name: str) -> Fault:
    seen = "An angle wraps in {columns}: the value jumps by a full turn at {rows} of {episodes}."
    if angle.action and angle.cut is None:
        seen += (
            " This action points all round the circle and follows no angle in the state, so its"
            " average means nothing: log its sine and cosine instead."
        )
        return Fault("angle", seen, jumps, (name,), fatal=True)
    remedy = "The policy treats it as an angle, and takes and gives values as they are logged."
    return Fault("angle", seen, jumps, (name,), remedy)

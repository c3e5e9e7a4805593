"""The fitted likelihood as a policy carries it: all that scoring other episodes needs."""

import json
from dataclasses import asdict, dataclass, is_dataclass, replace
from types import UnionType
from typing import Any, Self, get_args, get_origin, get_type_hints

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.files.tensors import plain_json
from steadyhand.operator.holds import fill_gaps
from steadyhand.operator.model import Operator
from steadyhand.operator.record import Frame, Record
from steadyhand.stats.kalman import EXACT


class _ModelFrame(Frame):
    """Its forecast may have been left out, which does not make it a clone's."""

    @property
    def plain(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Stored:
    """It keeps what the whole log decided, so that an episode's loss ignores its batch."""

    operator: Operator
    frame: _ModelFrame
    stride: int  # As in `fill_gaps`.
    resting: tuple[
        np.ndarray, ...
    ]  # For each action, the scaled values whose repeats are no holds.

    @classmethod
    def of(cls, operator: Operator, record: Record, stride: int) -> Self:
        frame = replace(_ModelFrame(**vars(record.frame)), unscored=record.unscored)
        if not any(channel.cause_lags for channel in operator.channels):
            frame = replace(frame, forecast=None)
        rests = _repeats(record.actions, record.history) & frame.holds & (record.kinds == EXACT)
        resting = tuple(np.unique(x[at]) for x, at in zip(record.actions.T, rests.T, strict=True))
        return cls(operator, frame, stride, resting)

    def to_plain(self) -> dict[str, Any]:
        """Strict JSON, which has no infinity but as a word."""
        return json.loads(plain_json(asdict(self)), parse_constant=str)

    @classmethod
    def from_plain(cls, values: dict[str, Any]) -> Self:
        return _build(cls, values)

    def record(self, demos: Demonstrations) -> Record:
        """The episodes whole and in their order, with a row for every step."""
        grid, resumed = fill_gaps(demos, self.stride)
        actions = self.frame.scaled(grid.actions)
        rests = np.transpose([np.isin(*pair) for pair in zip(actions.T, self.resting, strict=True)])
        return self.frame.record(grid, resumed, _repeats(actions, grid.history) & ~rests)


def _repeats(actions: np.ndarray, history: np.ndarray) -> np.ndarray:
    return (actions == np.roll(actions, 1, 0)) & (history[:, None] > 0)


def _build(kind: Any, value: Any) -> Any:
    """The inverse of `asdict`, led by the fields' annotations."""
    if isinstance(kind, UnionType):
        return None if value is None else _build(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(_build(get_args(kind)[0], each) for each in value)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{name: _build(hints[name], each) for name, each in value.items()})
    if kind is np.ndarray:
        return np.array(value, float if np.array(value).dtype.kind == "U" else None)
    return kind(value)

"""How a clone sees the state: angles on a circle, and earlier states as changes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.inputs import network_inputs
from steadyhand.stats.episodes import cut_into_stretches
from steadyhand.stats.scaling import Units

TURNS = (2 * np.pi, 360.0)


@dataclass(frozen=True)
class View:
    """Standardised inputs: the changes between the last states, and then the newest.

    Successive states are nearly equal, so a network given them raw is slow to find the speeds.
    """

    history: int
    angles: tuple[int, ...]
    periods: tuple[float, ...]
    units: Units

    @classmethod
    def of(cls, demos: Demonstrations, rows: np.ndarray, history: int) -> Self:
        angles, periods = wrapping_columns(demos)
        inputs = network_inputs(demos, history, angles, periods, rows)
        width = inputs.shape[1] // history
        newest = Units.standard(inputs[:, -width:])
        offset, scale = np.tile(newest.offset, history), np.tile(newest.scale, history)
        changes = np.eye(len(scale)) - np.eye(len(scale), k=-width)
        mixing = changes / Units.standard((inputs - offset) / scale @ changes).scale
        return cls(history, angles, periods, Units(offset, scale, mixing))

    def __call__(self, demos: Demonstrations, rows: np.ndarray) -> np.ndarray:
        return self.units(network_inputs(demos, self.history, self.angles, self.periods, rows))

    def fold(self, weight: np.ndarray) -> np.ndarray:
        """A first layer that reads this view, as one that reads a `Policy`'s scaled inputs."""
        return np.asarray(self.units.mixing) @ weight

    @property
    def policy_fields(self) -> dict[str, Any]:
        return {
            "history": self.history,
            "angles": self.angles,
            "periods": self.periods,
            "state_offset": self.units.offset,
            "state_scale": self.units.scale,
        }


def wrapping_columns(demos: Demonstrations) -> tuple[tuple[int, ...], tuple[float, ...]]:
    """The state columns that span one turn and jump by one, with the length of that turn."""
    steps = np.abs(np.diff(demos.states, axis=0))[demos.history[1:] > 0]
    spans = np.ptp(demos.states, axis=0)
    found = {
        int(column): turn
        for turn in TURNS
        for column in np.flatnonzero((spans <= 1.001 * turn) & (steps > 0.9 * turn).any(0))
    }
    return tuple(found), tuple(found.values())


def spacing(demos: Demonstrations, rows: np.ndarray) -> float:
    """The median RMS distance to the nearest state of another episode, in deviations.

    A new episode passes about this far from the logged ones: far in a wide, sparse log, and near in
    a dense one.
    """
    states = Units.standard(demos.states[rows])(demos.states[rows])
    episodes = cut_into_stretches(demos).episode_of_row[rows]
    asked = slice(None, None, max(len(rows) // 200, 1))
    squares = (states**2).sum(1)
    distances = squares[asked, None] + squares - 2 * states[asked] @ states.T
    nearest = np.where(episodes[asked, None] == episodes, np.inf, distances).min(1)
    typical = np.sqrt(np.maximum(np.median(nearest), 0) / states.shape[1])
    return float(typical) if np.isfinite(typical) else 0.0

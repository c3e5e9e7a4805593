"""How a clone sees the state: the newest one as it is, and earlier ones as changes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.inputs import network_inputs
from steadyhand.stats.episodes import cut_into_stretches
from steadyhand.stats.scaling import Units


@dataclass(frozen=True)
class View:
    """Standardised inputs: the changes between the last states, and then the newest.

    Successive states are nearly equal, so a network given them raw is slow to find the speeds.
    """

    history: int
    units: Units

    @classmethod
    def of(cls, demos: Demonstrations, rows: np.ndarray, history: int) -> Self:
        inputs = network_inputs(demos, history, rows=rows)
        width = inputs.shape[1] // history
        newest = Units.standard(inputs[:, -width:])
        offset, scale = np.tile(newest.offset, history), np.tile(newest.scale, history)
        changes = np.eye(len(scale)) - np.eye(len(scale), k=-width)
        mixing = changes / Units.standard((inputs - offset) / scale @ changes).scale
        return cls(history, Units(offset, scale, mixing))

    def __call__(self, demos: Demonstrations, rows: np.ndarray) -> np.ndarray:
        return self.units(network_inputs(demos, self.history, rows=rows))

    def fold(self, weight: np.ndarray) -> np.ndarray:
        """A first layer that reads this view, as one that reads a `Policy`'s scaled inputs."""
        return np.asarray(self.units.mixing) @ weight

    @property
    def policy_fields(self) -> dict[str, Any]:
        return {
            "history": self.history,
            "state_offset": self.units.offset,
            "state_scale": self.units.scale,
        }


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

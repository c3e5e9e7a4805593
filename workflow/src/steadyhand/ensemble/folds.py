"""Demonstrations scaled, shuffled and dealt into folds and batches of whole episodes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.stats.episodes import cut_into_stretches
from steadyhand.stats.scaling import Units

FOLDS = 5
BATCH_ROWS = 8192
# A cut biases the likelihood for as long as the noise remembers, which is a small part of this.
LONGEST_STRETCH = 512
SCORED_ROWS = 50_000

Bounds = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Rows:
    """Whole episodes in scaled units."""

    states: np.ndarray  # (rows, n), float32
    actions: np.ndarray  # (rows, m)
    steps: np.ndarray  # Each row's position in its episode.
    folds: np.ndarray  # The fold that holds each row out.

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, rows: slice | np.ndarray) -> "Rows":
        return Rows(self.states[rows], self.actions[rows], self.steps[rows], self.folds[rows])

    @property
    def features(self) -> np.ndarray:
        """The states and a constant."""
        return np.c_[self.states, np.ones(len(self))]


class Folds:
    def __init__(
        self, demos: Demonstrations, bounds: Bounds | None, generator: np.random.Generator
    ) -> None:
        low, high = bounds or (-np.inf, np.inf)
        self.state_units = Units.standard(demos.states)
        # Noise can carry a logged action far past the bounds, but not the policy.
        self.action_units = units = Units.standard(np.clip(demos.actions, low, high))
        self.low, self.high = ((side - units.offset) / units.scale for side in (low, high))

        longest = LONGEST_STRETCH
        if len(demos) < FOLDS:
            longest = int(np.clip(len(demos.states) // (2 * FOLDS), 1, longest))
        stretches = cut_into_stretches(demos, longest)
        shuffled = stretches.select(generator.permutation(len(stretches)))
        self.rows = self.scale(shuffled)
        borders = np.r_[shuffled.starts, len(self.rows)]
        wanted = np.linspace(0, len(self.rows), -(-len(self.rows) // BATCH_ROWS) + 1)
        cuts = borders[np.searchsorted(borders, wanted)]
        self.batches = [self.rows[slice(*ends)] for ends in pairwise(cuts)]
        self.scored = self.rows[:SCORED_ROWS]

    def scale(self, demos: Demonstrations) -> Rows:
        actions = (demos.actions - self.action_units.offset) / self.action_units.scale
        folds = demos.episode_of_row % FOLDS
        return Rows(self.state_units(demos.states), actions, demos.step_of_row, folds)

    @property
    def policy_units(self) -> dict[str, Any]:
        """The fields that make a `Policy` work in the data's own units."""
        return {
            "state_offset": self.state_units.offset,
            "state_scale": self.state_units.scale,
            "action_offset": self.action_units.offset,
            "action_scale": self.action_units.scale,
        }

"""The whole operator: a channel for each axis of the action space. It is the objective."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.likelihood import Likelihood, Track
from steadyhand.operator.reaction import react
from steadyhand.operator.record import Record
from steadyhand.stats.kalman import EXACT


@dataclass(frozen=True, eq=False)
class Operator:
    axes: np.ndarray  # (m, m): column `j` belongs to `channels[j]`.
    channels: tuple[Channel, ...]
    bounds: np.ndarray  # (2, m): of the intent, in scaled units.

    @classmethod
    def white(cls, bounds: np.ndarray) -> Self:
        return cls(np.eye(bounds.shape[1]), (Channel(),) * bounds.shape[1], bounds)

    def __call__(self, record: Record, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The negative log likelihood of each intent in (intents, rows, m), and its slopes."""
        # With actions first, NumPy's inner loops run over the many rows.
        outputs = np.ascontiguousarray(outputs.transpose(2, 0, 1), np.float64)
        clamped = outputs.clip(*self.bounds[..., None, None])
        meant = np.tensordot(self.axes.T, clamped, 1)
        losses, slopes = np.zeros(outputs.shape[1]), np.empty_like(meant)
        for j, channel in enumerate(self.channels):
            found = Likelihood(Track(record, self.axes[:, j]), channel, meant[j].T)
            losses += found.losses.sum(1)
            slopes[j] = found.slopes().T
        return losses, (np.tensordot(self.axes, slopes, 1) * (clamped == outputs)).transpose(
            1, 2, 0
        )

    @property
    def forgiving(self) -> Self:
        """For judging held-out outputs, which may go far wrong in a few unusual episodes.

        Each episode's noise takes a size of its own, so that those few do not decide.
        """
        uneven = (replace(channel, unevenness=1.0) for channel in self.channels)
        return replace(self, channels=tuple(uneven))

    def residuals(self, record: Record, outputs: np.ndarray) -> np.ndarray:
        """Each action less the hand, (rows, m), and zero where the log does not give it exactly."""
        meant = outputs.clip(*self.bounds) @ self.axes
        hands = [
            react(meant[:, j : j + 1], record.steps, channel.delay, channel.lag)
            for j, channel in enumerate(self.channels)
        ]
        hand = np.hstack(hands) @ np.linalg.inv(self.axes)
        return (record.actions - hand) * (record.kinds == EXACT)

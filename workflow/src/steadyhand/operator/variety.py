"""A wobble whose memory differs from one episode to the next, as it does between people.

    ε[t] = pole[episode]·ε[t-1] + u[t],    pole[episode] ~ N(mean, variety²)

Each episode's pole is integrated out by Laplace's approximation. What is left is white.
"""

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.record import Record

_LARGEST_POLE = 0.99


class OwnPoles:
    """The likeliest poles of each series (series, rows), and the filter that removes them."""

    def __init__(self, series: np.ndarray, record: Record, channel: Channel) -> None:
        before, follows = np.roll(series, 1, -1), record.steps > 0
        products, squares = (record.each_run(before * each * follows) for each in (series, before))
        seen = (products / (squares + 1e-300)).clip(-_LARGEST_POLE, _LARGEST_POLE)
        mean, sharpness = channel.arma.ar[0], (record.lengths - 1) / (1 - seen**2)
        evidence = sharpness * channel.variety**2
        poles = (evidence * seen + mean) / (evidence + 1)
        first = (1 + channel.arma.inherited * poles**2 / (1 - poles**2)) ** -0.5
        # Each run's loss, beyond that of the white series.
        self.cost = (
            0.5 * ((poles - mean) / channel.variety) ** 2 + 0.5 * np.log1p(evidence) - np.log(first)
        )
        self._now = np.where(follows, 1.0, record.each_row(first))
        self._before = record.each_row(poles) * follows

    def remove(self, series: np.ndarray) -> np.ndarray:
        return self._now * series - self._before * np.roll(series, 1, -1)

    def remove_transposed(self, slopes: np.ndarray) -> np.ndarray:
        return self._now * slopes - np.roll(self._before * slopes, -1, -1)

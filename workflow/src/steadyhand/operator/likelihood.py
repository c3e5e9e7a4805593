"""The likelihood of the logged actions along one axis of the action space, given the intent."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.reaction import react, react_transposed
from steadyhand.operator.record import Record
from steadyhand.operator.spread import episode_losses
from steadyhand.operator.surprises import lagged, unforeseen_size
from steadyhand.operator.wobble import wobble_process
from steadyhand.stats.kalman import EXACT, MISSING, Filtered, recur, run_filter


@dataclass(frozen=True, eq=False)
class Track:
    """A record's actions along one axis. The columns that it mixes have the same kinds of row."""

    record: Record
    axis: np.ndarray  # (m,)

    @cached_property
    def actions(self) -> np.ndarray:
        return self.record.actions @ self.axis

    @cached_property
    def column(self) -> int:
        return int(np.abs(self.axis).argmax())

    @cached_property
    def rest(self) -> float:
        """The action that takes no effort: zero in the log's units."""
        return float(self.record.frame.scaled(0.0) @ self.axis)

    @cached_property
    def exact(self) -> np.ndarray:
        """One for each scored row that has a value, rather than a bound or nothing."""
        return self.record.counted * (self.record.kinds[:, self.column] == EXACT)

    @cached_property
    def rows_of_runs(self) -> np.ndarray:
        return self.record.each_run(
            self.record.counted * (self.record.kinds[:, self.column] != MISSING)
        )

    @cached_property
    def unforeseen(self) -> float:
        """The deviation of what a linear forecast from earlier rows leaves of the action."""
        record = self.record
        return unforeseen_size(np.c_[record.states, record.actions], self.actions, record.history)

    def causes(self, channel: Channel, weights: np.ndarray | None = None) -> np.ndarray:
        """What each lagged surprise adds to the wobble or, given weights, their sum."""
        record = self.record
        inputs = lagged(record.surprises, record.history, range(channel.cause_lags))
        inputs = inputs if weights is None else inputs @ weights[:, None]
        if channel.cause_draws:
            inputs = inputs + sum(
                weight * lagged(inputs, record.steps, range(j, j + 1))
                for j, weight in enumerate(channel.arma.ma, 1)
            )
        return recur(inputs, record.steps, np.array(channel.arma.ar, np.float64), False)


class Likelihood:
    """One channel's likelihood under each of several intents, given as (rows, intents)."""

    def __init__(self, track: Track, channel: Channel, meant: np.ndarray) -> None:
        self.track, self.channel = track, channel
        record = track.record
        self.hand = react(meant, record.steps, channel.delay, channel.lag).T
        self.scale: np.ndarray | float = channel.std
        if channel.effort:
            self.scale = channel.std * (1 + channel.effort * np.abs(self.hand - track.rest))
        self.residuals = track.actions - self.hand
        series = self.residuals / self.scale
        if channel.cause:
            series -= track.causes(channel, np.array(channel.cause)).T / channel.std
        process = wobble_process(channel)
        self.filtered: Filtered = run_filter(series, process, record.layout(track.column))

    @cached_property
    def log_std(self) -> np.ndarray:
        return (self.filtered.log_std + np.log(self.scale)) * self.track.exact

    @cached_property
    def misfits(self) -> np.ndarray:
        return self.track.record.each_run(self.filtered.misfit * self.track.record.counted)

    @cached_property
    def losses(self) -> np.ndarray:
        """Each run's negative log likelihood, less a constant: (intents, runs)."""
        track = self.track
        misfit = episode_losses(self.misfits, track.rows_of_runs, self.channel.unevenness)[0]
        return misfit + track.record.each_run(self.log_std)

    @cached_property
    def weights(self) -> np.ndarray:
        """How much each row's misfit counts."""
        record = self.track.record
        if not self.channel.unevenness:
            return record.counted[None]
        of_runs = episode_losses(self.misfits, self.track.rows_of_runs, self.channel.unevenness)[1]
        return record.counted * record.each_row(of_runs)

    def slopes(self) -> np.ndarray:
        """Of the loss in the intent, (rows, intents). The noise's size is taken as given."""
        in_hand = -self.filtered.transposed(self.filtered.pull * self.weights) / self.scale
        channel = self.channel
        return react_transposed(in_hand.T, self.track.record.steps, channel.delay, channel.lag)

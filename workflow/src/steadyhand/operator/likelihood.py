"""The likelihood of the logged actions along one axis of the action space, given the intent."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.reaction import react, react_transposed
from steadyhand.operator.record import Record
from steadyhand.operator.spread import episode_losses
from steadyhand.operator.surprises import lagged, unforeseen_size
from steadyhand.operator.variety import OwnPoles
from steadyhand.operator.wobble import wobble_process
from steadyhand.stats.arma import Arma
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
        self._own = OwnPoles(series, record, channel) if channel.variety else None
        if self._own:
            series, channel = self._own.remove(series), replace(channel, arma=Arma())
        process = wobble_process(channel)
        self.filtered: Filtered = run_filter(series, process, record.layout(track.column))

    @cached_property
    def log_std(self) -> np.ndarray:
        """Each row's loss beyond its misfit."""
        logs = (self.filtered.log_std + np.log(self.scale)) * self.track.exact
        if self._own:
            logs[:, self.track.record.starts] += self._own.cost
        return logs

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

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """How the first intent's `z` moves with its scaled residuals, along each column."""
        return self.filtered.whiten(self._own.remove(columns.T).T if self._own else columns)

    def slopes(self) -> np.ndarray:
        """Of the loss in the intent, (rows, intents)."""
        track, channel = self.track, self.channel
        in_series = self.filtered.transposed(self.filtered.pull * self.weights)
        if self._own:
            in_series = self._own.remove_transposed(in_series)
        in_hand = -in_series / self.scale
        if channel.effort:
            growth = channel.std * channel.effort * np.sign(self.hand - track.rest) / self.scale
            in_hand += growth * (track.exact + in_hand * self.residuals)
        return react_transposed(in_hand.T, track.record.steps, channel.delay, channel.lag)

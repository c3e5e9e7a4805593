"""Maximum likelihood for one channel, with an intent that is linear in given features.

The intent and the surprises' weights take a Newton step for each trial of the other terms, which is
exact unless rows are censored. Those terms take Fisher scoring steps that allow for it (variable
projection), so all converge together.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.likelihood import Likelihood, Track
from steadyhand.operator.reaction import react
from steadyhand.operator.spread import UNEVENNESS, episode_losses
from steadyhand.operator.surprises import BLURRED_LAGS
from steadyhand.stats.ridge import solve_ridge
from steadyhand.training.search import FOLDS

LEAST_STD = 1e-4  # Of actions scaled to variance one. Less would overflow float32 gradients.
_PENALTIES = 10.0 ** np.array(
    [-3, -2, -1, 0, 1, 2, 3, 9]
)  # On curved features; the last drops them.
_FREE = 1e-6  # The penalty on the rest.
_NUDGE = 1e-5  # For forward differences.
_LONGEST_STEP = 2.0
# Surprises come from a fitted forecast. Where they reveal the whole draw, what is left is that
# forecast's error, which must not be modelled. So a draw counts as at least this share of
# what earlier rows leave of the action.
_UNREVEALED = 0.3
# A lag averages a noisy sensor's readings, which predicts about as well as the surprises do.
# They follow the sensor only to first order, so there a lag must gain this much more in each row.
_LAG_UNDER_BLUR = 0.008


@dataclass(frozen=True, eq=False)
class Regression:
    track: Track
    features: np.ndarray  # (rows, k)
    free: int  # The first features, which are not penalised.

    def start(self, channel: Channel) -> Fit:
        """The best intent under a fixed channel."""
        fit = Fit(self, channel, np.zeros(self.features.shape[1]), 10.0)
        return fit.moved(fit.channel).retuned()


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Regression
    channel: Channel
    coefficients: np.ndarray
    penalty: float

    @cached_property
    def meant(self) -> np.ndarray:
        return self.problem.features @ self.coefficients

    @cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.problem.track, self.channel, self.meant[:, None])

    @cached_property
    def loss(self) -> float:
        curved = self.coefficients[self.problem.free :]
        return float(self.likelihood.losses.sum() + 0.5 * self.penalty * curved @ curved)

    @property
    def charge(self) -> float:
        """What one more term must gain, by Schwarz's criterion."""
        return 0.5 * float(np.log(len(self.meant)))

    @cached_property
    def score(self) -> float:
        """The held-out loss, and a charge for the terms that every fold shares."""
        return float(self.held_out.sum()) + self.cost(self.channel)

    def cost(self, channel: Channel) -> float:
        forecast = self.problem.track.record.frame.forecast
        blurred = bool(forecast and forecast.blurred)
        given = blurred * min(max(channel.cause_lags - 1, 0), BLURRED_LAGS - 1)  # Not by choice.
        mimics = blurred and channel.lag > 0
        return self.charge * (channel.terms - given) + mimics * _LAG_UNDER_BLUR * len(self.meant)

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each run's loss under the linear terms that the other folds give."""
        normal, record = self._normal, self.problem.track.record
        shift = normal.shift(normal.best_held_out()[1].T)[np.arange(len(record)), record.folds]
        rise = (0.5 * normal.bend * shift - normal.pull) * shift
        return self.likelihood.losses[0] + record.each_run(rise)

    def held_out_intent(self) -> np.ndarray:
        """The intent in each row under the coefficients that the other folds give."""
        moves = self._normal.best_held_out()[1][:, : len(self.coefficients)]
        folds = self.problem.track.record.folds
        return self.meant + (self.problem.features @ moves.T)[np.arange(len(folds)), folds]

    def moved(self, channel: Channel) -> Fit:
        """The fit under another channel, with the linear terms and the noise's size solved anew."""
        surprises = self.problem.track.record.surprises.shape[1] if channel.cause_lags else 0
        cause = (*channel.cause, *[0.0] * surprises * channel.cause_lags)
        start = replace(
            self,
            channel=replace(
                channel,
                cause=cause[: surprises * channel.cause_lags],
                cause_draws=channel.cause_draws and bool(surprises and channel.arma.ma),
            ),
        )
        normal = _Normal(start)
        terms = normal.terms + normal.step(normal.gram, normal.moment, self.penalty)
        coefficients, weights = np.split(terms, [len(self.coefficients)])
        channel = replace(start.channel, cause=tuple(weights.tolist()))
        fit = replace(self, channel=channel, coefficients=coefficients)._rescaled()
        fit.__dict__["_normal"] = normal.carried_to(fit)  # Spares whitening the features again.
        return fit

    def retuned(self) -> Fit:
        """With the penalty that the held-out folds prefer."""
        if self.problem.free == len(self.coefficients):
            return self.moved(self.channel)
        return replace(self, penalty=self._normal.best_held_out()[0]).moved(self.channel)

    def descend(self, enough: float = 0.05, iterations: int = 30, aim: float = np.inf) -> Fit:
        """The best channel of this structure that descent reaches.

        A gain under `enough` ends it, and so does a pace that would never bring the loss to `aim`.
        """
        best, damping = self, 1e-2
        for _ in range(iterations):
            position, (curvature, slopes) = best.channel.coordinates(), best._linearised()
            ridge = np.diag(curvature) * 0.01 + 10.0
            slope = slopes.sum(1)
            if best.channel.std <= best._least_std and slope[0] > 0:
                curvature[0, 0] += 1e12  # Holds the first coordinate, the size, on its floor.
            while damping < 1e4:
                move = solve_ridge(curvature, -slope, damping * ridge)
                if -slope @ move < max(enough, (best.loss - aim) / iterations):
                    return best
                aimed = best.channel.at(position + move.clip(-_LONGEST_STEP, _LONGEST_STEP))
                with np.errstate(over="ignore", invalid="ignore"):  # Such a trial only loses.
                    if (trial := best.moved(aimed)).loss < best.loss:
                        break
                damping *= 20
            else:
                break
            gain, best, damping = best.loss - trial.loss, trial, max(damping / 6, 1e-4)
            if gain < max(enough, (best.loss - aim) / iterations):
                break
        return best

    def scored(self) -> Fit:
        """The same fit with its score worked out, and without the arrays that this took."""
        light = replace(self)
        light.__dict__["held_out"] = self.held_out
        return light

    def plausible_channels(self, rng: np.random.Generator, count: int) -> list[Channel]:
        """Draws from the estimate's spread: a sandwich over runs, and no less than Fisher's."""
        curvature, slopes = self._linearised()
        inverse = solve_ridge(curvature, np.eye(len(curvature)), 1.0)
        sandwich = inverse @ slopes @ slopes.T @ inverse
        covariance = sandwich + np.diag(np.maximum(np.diag(inverse - sandwich), 0))
        draws = rng.multivariate_normal(
            self.channel.coordinates(), covariance, count, method="eigh"
        )
        return [self.channel.at(draw) for draw in draws]

    @cached_property
    def _normal(self) -> _Normal:
        return _Normal(self)

    @property
    def _least_std(self) -> float:
        unforeseen = self.problem.track.unforeseen if self.channel.cause else 0.0
        return max(_UNREVEALED * unforeseen, LEAST_STD)

    def _rescaled(self) -> Fit:
        """One step of expectation-maximisation for the size of the noise, and its unevenness."""
        found, track, channel = self.likelihood, self.problem.track, self.channel
        filtered, weights = found.filtered, found.weights[0]
        # The mean of z² beyond a stop is 1 + z·pull.
        squares = (
            weights @ (filtered.z * filtered.pull)[0] + track.rows_of_runs.sum() - track.exact.sum()
        )
        ratio = squares / max(track.rows_of_runs.sum(), 1)
        std = channel.std * float(np.sqrt(max(ratio, 0)))
        channel = replace(channel, std=max(std, self._least_std))
        if channel.unevenness:
            losses = episode_losses(found.misfits / ratio, track.rows_of_runs, UNEVENNESS[:, None])[
                0
            ]
            best = float(UNEVENNESS[losses.sum(1).argmin()])
            # Quiet episodes would be a way round the floor.
            channel = replace(channel, unevenness=best * (std > self._least_std))
        return replace(self, channel=channel)

    def _linearised(self) -> tuple[np.ndarray, np.ndarray]:
        """The curvature in the channel's coordinates, and each run's slope (coordinates, runs)."""
        here, normal, track = self.likelihood, self._normal, self.problem.track
        position = self.channel.coordinates()
        here, *nudged = (
            Likelihood(track, self.channel.at(each), self.meant[:, None])
            for each in position + _NUDGE * np.eye(len(position) + 1, len(position), -1)
        )
        z = np.array([each.filtered.z[0] - here.filtered.z[0] for each in nudged]) / _NUDGE
        log_std = np.array([each.log_std[0] - here.log_std[0] for each in nudged]) / _NUDGE
        overlap = normal.along(z * normal.bend)
        absorbed = solve_ridge(normal.gram, overlap.T, normal.penalties(self.penalty))
        curvature = z * normal.bend @ z.T + log_std @ log_std.T - overlap @ absorbed
        slopes = track.record.each_run(z * normal.pull + log_std)
        # What the linear terms take up of each run's slope, less its mean, which the penalty holds.
        taken = track.record.each_run(normal.shift(absorbed).T * normal.pull)
        return curvature, slopes - taken + taken.mean(1, keepdims=True)


class _Normal:
    """The normal equations of a step in the linear terms: `z` falls by `shift(step)`."""

    def __init__(self, fit: Fit) -> None:
        found, channel, track = fit.likelihood, fit.channel, fit.problem.track
        columns = react(fit.problem.features, track.record.steps, channel.delay, channel.lag)
        if channel.effort:
            columns = columns * (channel.std / np.transpose(found.scale))
        if channel.cause:
            columns = np.hstack([columns, track.causes(channel)])
        self._whitened = found.whiten(columns)
        self._folds = track.record.folds
        self._read(fit)
        weighted = (
            self._whitened
            if self.bend.min() == 1 == self.bend.max()
            else self._whitened * np.sqrt(self.bend)[:, None]
        )
        self._gram = weighted.T @ weighted

    def _read(self, fit: Fit) -> None:
        found = fit.likelihood
        self.std, self.terms = fit.channel.std, np.r_[fit.coefficients, fit.channel.cause]
        self.curved = slice(fit.problem.free, len(fit.coefficients))
        self.pull, self.bend = (found.weights * [found.filtered.pull, found.filtered.bend])[:, 0]

    def carried_to(self, fit: Fit) -> _Normal:
        self._read(fit)
        return self

    def shift(self, steps: np.ndarray) -> np.ndarray:
        """How far `z` falls in each row."""
        return self._whitened @ (steps / self.std)

    def along(self, series: np.ndarray) -> np.ndarray:
        """The transpose of `shift`."""
        return series @ self._whitened / self.std

    @property
    def gram(self) -> np.ndarray:
        return self._gram / self.std**2

    @property
    def moment(self) -> np.ndarray:
        return self.along(self.pull)

    @cached_property
    def folds(self) -> list[np.ndarray]:
        return [np.flatnonzero(self._folds == fold) for fold in range(FOLDS)]

    def penalties(self, penalty: float) -> np.ndarray:
        penalties = np.full(len(self.terms), _FREE)
        penalties[self.curved] = penalty
        return penalties

    def step(self, gram: np.ndarray, moment: np.ndarray, penalty: float) -> np.ndarray:
        penalties = self.penalties(penalty)
        return solve_ridge(gram, (moment - penalties * self.terms)[..., None], penalties)[..., 0]

    def best_held_out(self) -> tuple[float, np.ndarray]:
        return self._held_out

    @cached_property
    def _held_out(self) -> tuple[float, np.ndarray]:
        """The penalty that does best on held-out folds, and each fold's step under it."""
        parts = [self._whitened[rows] * np.sqrt(self.bend[rows, None]) for rows in self.folds]
        grams = np.array([part.T @ part for part in parts]) / self.std**2
        moments = self.along(self.pull * (self._folds == np.arange(FOLDS)[:, None]))
        choices = _PENALTIES if self.curved.stop > self.curved.start else _PENALTIES[:1]
        steps = np.array(
            [self.step(grams.sum(0) - grams, moments.sum(0) - moments, each) for each in choices]
        )
        rises = np.sum(steps * (0.5 * (grams @ steps[..., None])[..., 0] - moments), (1, 2))
        return float(choices[rises.argmin()]), steps[rises.argmin()]

"""Choosing a channel's parts on held-out evidence.

The parts are searched jointly, since each can mimic another: a lag can pass for sensor noise, a
delay for a gust, and in closed loop a pole of the wobble can trade places with one of the plant.
So the search descends from several starts.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from steadyhand.operator.channel import Channel, Structure
from steadyhand.operator.regression import Fit, Regression
from steadyhand.operator.surprises import BLURRED_LAGS
from steadyhand.stats.arma import Arma
from steadyhand.stats.kalman import ABOVE, BELOW

MAX_AR_ORDER = 4
MAX_MA_ORDER = 24
_DELAYS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 26, 33)
_POLES = (0.3, 0.8, 0.97)
_MA_ORDERS = (1, 3, 6, 12, 24)
_CAUSE_LAGS = (1, 2, 3, 5, 8)
_ROWS_PER_TERM = 25
_MOST_SLOTS = 2000
_FAR = 0.5  # Log likelihood a row.
# A log that no structure describes would draw the search on and on. It stops when it has
# fitted this many terms in all.
_MOST_WORK = 400
_ROUGHLY = 0.5  # A gain in log likelihood too small to chase while structures are compared.
_HOPELESS = 8.0  # Charges by which a basin may trail the best, and still be searched.
_DISTINCT = 0.3  # Two intents this far apart, in the action's deviations, are two answers.
# Each part's value when it is first switched on. Zero switches it off.
PARTS = {
    "delay": 1,
    "lag": 0.4,
    "cause_lags": 2,
    "effort": 0.5,
    "offset": 1.0,
    "unevenness": 0.1,
    "variety": 0.2,
}
_SPREAD = ("effort", "offset", "unevenness", "variety")  # These seldom decide between basins.


@dataclass(frozen=True)
class Gain:
    """How much better one fit does than another on held-out runs, in log likelihood."""

    size: float
    error: float  # Its standard error over the runs.
    charge: float  # For the terms that it has beyond the other's.

    @property
    def decisive(self) -> bool:
        return self.size > max(self.charge, 0) and self.size > 2 * self.error


def gain_over(fit: Fit, other: Fit) -> Gain:
    gains = other.held_out - fit.held_out
    charge = fit.cost(fit.channel) - fit.cost(other.channel)
    return Gain(float(gains.sum()), float(gains.std() * np.sqrt(len(gains))), charge)


def _simpler(fit: Fit, other: Fit) -> Fit:
    """The other, if it has fewer terms and is not decisively worse."""
    gain = gain_over(fit, other)
    return other if gain.charge > 0 and not gain.decisive else fit


def _is_white(channel: Channel) -> bool:
    return channel.arma.order == (0, 0) and not channel.cause_lags


class StructureSearch:
    """`parts` names those that may be switched. The others stay as each start has them."""

    def __init__(self, problem: Regression, start: Channel, parts: Iterable[str]) -> None:
        self.record = problem.track.record
        kinds = self.record.kinds[:, problem.track.column]
        self._gaps, self._censored = bool(kinds.any()), bool(np.isin(kinds, (ABOVE, BELOW)).any())
        forecast = self.record.frame.forecast
        self._least_lags = BLURRED_LAGS if forecast and forecast.blurred else 1
        self.slots = self.record.layout(problem.track.column).slots
        self.parts = [part for part in parts if part != "cause_lags" or self.record.surprises.size]
        self.first = problem.start(start).descend(_ROUGHLY).scored()
        self.fits, self._work = [self.first], 0
        self._tried: set[tuple[Structure, Structure]] = set()

    @property
    def best(self) -> Fit:
        return min(self.fits, key=lambda fit: fit.score)

    def survey(self) -> None:
        """Start in each kind of answer."""
        bare = replace(self.first.channel, arma=Arma(), **dict.fromkeys(self.parts, 0))  # type: ignore[arg-type]
        self._try(self.first, bare)
        starts = [replace(bare, arma=Arma((pole,), inherited=0.7)) for pole in _POLES]
        for start in starts:
            self._try(self.first, start)
        if "offset" in self.parts:  # Or a pole near one would play its part.
            self._try(self.first, replace(starts[0], offset=PARTS["offset"]))
        if "variety" in self.parts:
            self._try(
                self.first,
                replace(starts[1], variety=PARTS["variety"], unevenness=PARTS["unevenness"]),
            )
        if "cause_lags" in self.parts:
            windy = replace(bare, arma=Arma((1.7, -0.72), (-0.85,), 0.7))  # Two memories, summed.
            for start, lags in ((starts[0], 5), (starts[1], 2), (windy, 3)):
                self._try(self.first, replace(start, cause_lags=max(lags, self._least_lags)))
        smooth = self._best_where(
            lambda channel: channel.arma.order == (1, 0) and not (channel.cause or channel.variety)
        )
        for _ in range(1, MAX_AR_ORDER):  # A short filter on smooth noise would hide any delay.
            ar = (*smooth.channel.arma.ar, 0.0)
            longer = self._try(
                smooth, replace(smooth.channel, arma=replace(smooth.channel.arma, ar=ar))
            )
            if longer.score > smooth.score - _HOPELESS * smooth.charge:
                break
            smooth = longer
        if "delay" in self.parts:
            start = smooth.channel if len(smooth.channel.arma.ar) > 1 else starts[1]
            self._scan_delays(smooth, replace(start, lag=PARTS["lag"]))
            if self._best_where(_is_white).score < self.best.score + _FAR * len(self.record):
                self._scan_delays(self.first, bare)  # What a delay leaves looks like memory.
        for delay, lag in dict.fromkeys(
            (each.delay, each.lag) for each in (bare, self.best.channel)
        ):
            self._scan_moving_averages(replace(bare, delay=delay, lag=lag))
        simple = self._best_where(lambda each: not (each.arma.ma or each.delay or each.lag))
        if "offset" in self.parts and simple.channel.offset:  # Or a lag would stand in for it.
            self._scan_moving_averages(replace(bare, offset=simple.channel.offset))
        if self.best.channel.cause:
            self._scan_moving_averages(replace(bare, cause_lags=1, cause_draws=True))
        elif "cause_lags" in self.parts:
            parent = self._best_where(lambda channel: bool(channel.arma.ma) and not channel.arma.ar)
            if parent.score < self.best.score + _FAR * len(self.record):
                self._try(
                    parent, replace(parent.channel, delay=0, lag=0, cause_lags=1, cause_draws=True)
                )

    def settle(self) -> Fit:
        """Move to better neighbours while there are any, then drop what is not decisive."""
        # Long moving averages and short autoregressions are separate basins, so descend in each.
        basins: list[Callable[[Channel], bool]] = [
            lambda channel: True,
            lambda channel: not channel.arma.ar,
            lambda channel: not channel.arma.ma,
            lambda channel: not (channel.delay or channel.lag or channel.cause_lags),
            _is_white,
            lambda channel: True,
        ]
        for holds in basins:
            while holds((parent := self._best_where(holds)).channel) and self._work < _MOST_WORK:
                hopeless = parent.score > self.best.score + _HOPELESS * parent.charge
                if hopeless or not self._explore(parent, holds):
                    break
        best = _simpler(self.best, self._best_where(_is_white))
        for part in self.parts * 2:
            if getattr(best.channel, part):
                best = _simpler(best, self.without(best, part))
        return best.retuned().descend().scored()

    def without(self, fit: Fit, part: str) -> Fit:
        """The best fit seen that has no part beyond those of `fit`, and lacks this one."""
        bare = replace(fit.channel, **{part: 0})  # type: ignore[arg-type]
        if all(each.channel.structure != bare.structure for each in self.fits):
            self._try(fit, bare)
        off = [part, *(other for other in self.parts if not getattr(fit.channel, other))]
        simpler = (each for each in self.fits if not any(getattr(each.channel, p) for p in off))
        return min(simpler, key=lambda each: each.score, default=fit)

    def rival(self, best: Fit) -> Fit | None:
        """A distinct intent that fits about as well, if there is one."""
        for fit in sorted(self.fits, key=lambda fit: fit.score):
            distinct = np.mean((fit.meant - best.meant) ** 2) > _DISTINCT**2
            if distinct and fit.score - best.score < gain_over(best, fit).error:
                return fit
        return None

    def _best_where(self, holds: Callable[[Channel], bool]) -> Fit:
        found = (fit for fit in self.fits if holds(fit.channel))
        return min(found, key=lambda fit: fit.score, default=self.first)

    def _scan_delays(self, parent: Fit, start: Channel) -> None:
        """Try each in turn, until two in a row have done worse than an earlier one."""
        scores = []
        for delay in _DELAYS:
            scores.append(self._try(parent, replace(start, delay=delay)).score)
            if len(scores) > 3 and np.argmin(scores) < len(scores) - 2:
                break

    def _scan_moving_averages(self, start: Channel) -> None:
        """Try ever longer ones, for as long as they gain fast enough to overtake the best."""
        before = np.inf
        for q in _MA_ORDERS:
            fading = Arma((), tuple(0.5 ** (np.arange(1, q + 1) / q)), 0.7)
            fit = self._try(self.first, replace(start, arma=fading))
            # A moving sum that is too short can trail an autoregression by far.
            needed = max(fit.score - self.best.score, 0) * (q >= _MA_ORDERS[-2])
            if before - fit.score <= needed and q > _MA_ORDERS[1]:
                break
            before = fit.score

    def _explore(self, parent: Fit, holds: Callable[[Channel], bool]) -> bool:
        """Try the parent's neighbours, up to the first that beats it."""
        here = parent.channel.structure
        for neighbour in filter(holds, filter(self._allowed, self._neighbours(parent.channel))):
            if (here, neighbour.structure) not in self._tried:
                self._tried |= {(here, neighbour.structure), (neighbour.structure, here)}
                if self._try(parent, neighbour).score < parent.score:
                    return True
        return False

    def _try(self, parent: Fit, channel: Channel) -> Fit:
        if not self._allowed(channel):
            return parent
        best = self.best
        aim = best.loss + best.cost(best.channel) - best.cost(channel) + _HOPELESS * best.charge
        fit = parent.moved(channel).descend(_ROUGHLY, 12, aim).scored()
        self.fits.append(fit)
        self._work += len(channel.coordinates())
        return fit

    def _neighbours(self, channel: Channel) -> Iterator[Channel]:
        for part in self.parts:
            value = getattr(channel, part)
            if part in _SPREAD and channel is not self.best.channel:
                continue
            first = max(PARTS[part], self._least_lags * (part == "cause_lags"))
            others = [0 if value else first]
            if value and part == "delay":
                others += [value - 1, value + 1]
            if value and part == "cause_lags":
                place = _CAUSE_LAGS.index(value)
                others += _CAUSE_LAGS[max(place - 1, 0) : place + 2]
            for other in dict.fromkeys(others):
                if other != value:
                    yield replace(channel, **{part: other})  # type: ignore[arg-type]
        ar, ma = channel.arma.ar, channel.arma.ma
        if ma and "cause_lags" in self.parts:
            yield replace(channel, cause_lags=1, cause_draws=not channel.cause_draws)
        # A long filter may end in several idle terms at once.
        weights = np.abs([1.0, *ma])
        needed = int(np.flatnonzero(weights >= 0.25 * weights.max())[-1])
        orders = [
            (ar, ma[:needed]),
            (ar, ma[:-1]),
            (ar[:-1], ma),
            ((*ar, 0.0), ma),
            (ar, (*ma, 0.0)),
        ]
        inherited = float(np.clip(channel.arma.inherited, 0.01, 1.0))
        for terms in dict.fromkeys(orders):
            if terms != (ar, ma):
                yield replace(channel, arma=Arma(*terms, inherited))

    def _allowed(self, channel: Channel) -> bool:
        p, q = channel.arma.order
        if 0 < channel.cause_lags < self._least_lags and not channel.cause_draws:
            return False
        if channel.unevenness and self._censored:  # Rows at a stop would pass for a quiet episode.
            return False
        if channel.variety and (
            (p, q) != (1, 0) or channel.cause_lags or channel.offset or self._gaps
        ):
            return False
        reach = max(p, q, channel.cause_lags, channel.delay, channel.lag > 0, channel.offset > 0)
        rows = int(np.count_nonzero(self.record.steps >= 2 * reach - 1))
        terms = channel.terms + (
            channel.cause_lags and channel.cause_lags * self.record.surprises.shape[1]
        )
        # Where runs cannot share their gains, the filter's cost grows with the order's cube.
        longest = MAX_MA_ORDER // 2 if self.slots > _MOST_SLOTS else MAX_MA_ORDER
        return p <= MAX_AR_ORDER and q <= longest and terms * _ROWS_PER_TERM <= rows

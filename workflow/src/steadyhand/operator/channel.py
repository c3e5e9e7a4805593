"""The operator's terms along one axis of the action space."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from steadyhand.stats.arma import Arma

_SLOWEST_LAG = 0.99
_LOG_RANGE = 20.0  # A variance further than this from one, in e-folds, is zero or infinite.


class Structure(NamedTuple):
    """Which parts are on."""

    delay: int
    lag: bool
    order: tuple[int, int]
    cause_lags: int
    cause_draws: bool
    effort: bool
    offset: bool
    unevenness: bool
    variety: bool


@dataclass(frozen=True, eq=False)
class Channel:
    """A part whose value is zero is off. The files beside this one give each part's equation."""

    std: float = 1.0  # Of a fresh draw.
    arma: Arma = Arma()  # noqa: RUF009 (it is frozen)
    delay: int = 0
    lag: float = 0.0
    startup: float = 1.0
    cause_lags: int = 0
    cause: tuple[float, ...] = ()  # The weight of each surprise, at each of those lags.
    cause_draws: bool = False  # Whether they act as draws do, and so pass through the MA terms.
    blind: float = 1.0  # The variance that stands in for a surprise not yet seen.
    effort: float = 0.0
    offset: float = 0.0
    unevenness: float = 0.0
    variety: float = 0.0

    @property
    def structure(self) -> Structure:
        spread = self.effort > 0, self.offset > 0, self.unevenness > 0, self.variety > 0
        return Structure(
            self.delay, self.lag > 0, self.arma.order, self.cause_lags, self.cause_draws, *spread
        )

    @property
    def terms(self) -> int:
        """What the parts cost. Held-out runs already charge for each weight of a cause."""
        switches = self.delay, self.lag, self.effort, self.offset, self.unevenness, self.variety
        return (
            sum(map(bool, (*switches, self.cause_lags)))
            + self.cause_lags
            + len(self.arma.coordinates())
        )

    def _positive(self) -> list[str]:
        on = {"std": 1, "startup": self.delay or self.lag, "blind": self.cause_lags}
        return [
            name
            for name in (*on, "effort", "offset", "variety")
            if on.get(name, getattr(self, name))
        ]

    def coordinates(self) -> np.ndarray:
        """The terms that are found by descent, as numbers that may take any value."""
        lag = [np.log(self.lag / max(_SLOWEST_LAG - self.lag, 1e-9))] if self.lag else []
        logs = [np.log(getattr(self, name)) for name in self._positive()]
        return np.array([*logs, *lag, *self.arma.coordinates()])

    def at(self, coordinates: np.ndarray) -> Self:
        names = self._positive()
        values = np.exp(coordinates.clip(-_LOG_RANGE, _LOG_RANGE)).tolist()
        terms = dict(zip(names, values, strict=False))
        if self.lag:
            terms["lag"] = _SLOWEST_LAG * values[len(names)] / (1 + values[len(names)])
        return replace(self, arma=self.arma.at(coordinates[len(terms) :]), **terms)  # type: ignore[arg-type]

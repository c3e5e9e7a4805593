"""Noise that is correlated over time, as it is added to an expert's actions."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from steadyhand.errors import InputError

MAX_MEMORY = 1000


@dataclass(frozen=True)
class Noise:
    """`ε_t = Σ_j ar[j] ε_{t-1-j} + Σ_j ma[j] u_{t-j}` for draws `u` of unit variance, from rest.

    The last three fields each break one assumption of a Gaussian ARMA likelihood. None of them
    stops the state `memory` steps back from being an instrument.
    """

    ma: tuple[float, ...] = (1.0,)
    ar: tuple[float, ...] = ()
    shared: bool = False  # One draw serves all action dimensions.
    degrees_of_freedom: float | None = None  # Student's t draws in place of normal ones.
    hold: int = 0  # Each draw repeats for 0 to `hold` more steps, all equally likely.
    # `u_t` also moves `s_t` by `u_t * push` before the expert sees it. The state then reveals the
    # newest draw, which no past residual does.
    push: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        for name in ("ma", "ar", "push"):
            object.__setattr__(self, name, _numbers(name, getattr(self, name)))
        _check_steps("hold", self.hold)
        if not any(self.ma):
            raise InputError("noise: ma needs at least one weight that is not zero")
        if (np.abs(np.roots([1.0, *np.negative(self.ar)])) > 1 - 1e-9).any():
            raise InputError(f"noise: ar {list(self.ar)} is not stationary, so it would grow")
        if not isinstance(self.shared, bool):
            raise InputError(f"noise: shared must be true or false, not {self.shared!r}")
        if self.degrees_of_freedom is not None:
            _check_above("degrees_of_freedom", self.degrees_of_freedom, 2)
        if self.hold and (self.ar or len(self.ma) > 1):
            raise InputError("noise: hold replaces the filter, so it takes no horizon, ma or ar")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Takes the fields, and also `horizon` and `std`.

        `horizon: H` is the sum of the last H + 1 draws. `std` rescales `ma` so that the noise has
        this stationary standard deviation.
        """
        keys = ["horizon", "std", *(field.name for field in fields(cls))]
        for key in config:
            if key not in keys:
                raise InputError(f"noise: unknown key {key!r}; choose from {', '.join(keys)}")
        settings = dict(config)
        std = settings.pop("std", None)
        if "horizon" in settings:
            if "ma" in settings:
                raise InputError("noise: give horizon or ma, not both")
            _check_steps("horizon", settings["horizon"])
            settings["ma"] = (1.0,) * (settings.pop("horizon") + 1)
        noise = cls(**settings)
        if std is None:
            return noise
        _check_above("std", std, 0)
        return replace(noise, ma=tuple(np.multiply(noise.ma, std / noise.std)))

    @property
    def memory(self) -> int | None:
        """The least H for which `s_{t-H}` is an instrument; None if the noise never forgets."""
        if any(self.ar):
            return None
        # A draw that pushes reaches the state one step sooner than it would through the action.
        return int(np.flatnonzero(self.ma)[-1]) + self.hold + any(self.push)

    @property
    def std(self) -> float:
        """The stationary standard deviation of each action dimension's noise."""
        if not self.ar:
            return float(np.linalg.norm(self.ma))
        size = max(len(self.ar), len(self.ma))
        transition = np.eye(size, k=1)
        transition[: len(self.ar), 0] = self.ar
        loading = np.pad(self.ma, (0, size - len(self.ma)))
        return float(np.sqrt(solve_discrete_lyapunov(transition, np.outer(loading, loading))[0, 0]))

    def sample(self, rng: np.random.Generator, steps: int, dims: int) -> np.ndarray:
        """One episode's action noise, of shape (steps, dims)."""
        return self.sample_with_pushes(rng, steps, dims)[0]

    def sample_with_pushes(
        self, rng: np.random.Generator, steps: int, dims: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The action noise and the pushes, (steps, len(push)), that its first dimension gives."""
        from scipy.signal import lfilter  # Slow to import, and checking a config does not need it.

        draws = self._draw(rng, steps, 1 if self.shared else dims)
        noise = lfilter(self.ma, [1.0, *np.negative(self.ar)], draws, axis=0)
        return noise * np.ones(dims), np.outer(draws[:, 0], self.push)

    def _draw(self, rng: np.random.Generator, steps: int, dims: int) -> np.ndarray:
        if (freedom := self.degrees_of_freedom) is None:
            draws = rng.standard_normal((steps, dims))
        else:
            draws = rng.standard_t(freedom, (steps, dims)) * np.sqrt(1 - 2 / freedom)
        if self.hold:
            ends = np.cumsum(rng.integers(1, self.hold + 1, steps, endpoint=True))
            draws = draws[np.searchsorted(ends, np.arange(steps), side="right")]
        return draws


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and np.isfinite(float(value))


def _numbers(key: str, values: Any) -> tuple[float, ...]:
    if not (isinstance(values, list | tuple | np.ndarray) and all(map(_is_number, values))):
        raise InputError(f"noise: {key} must be a list of numbers, not {values!r}")
    return tuple(map(float, values))


def _check_above(key: str, value: Any, limit: float) -> None:
    if not (_is_number(value) and value > limit):
        raise InputError(f"noise: {key} must be a number above {limit}, not {value!r}")


def _check_steps(key: str, value: Any) -> None:
    if not (_is_number(value) and isinstance(value, Integral) and 0 <= int(value) <= MAX_MEMORY):
        raise InputError(f"noise: {key} must be a whole number, 0 to {MAX_MEMORY}, not {value!r}")

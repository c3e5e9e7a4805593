"""Noise that is correlated over time, as it is added to an expert's actions."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg import solve_discrete_lyapunov

from steadyhand.errors import InputError
from steadyhand.simulation.settings import check_above, check_keys, check_steps, numbers

FORGOTTEN = 1e-4  # What may be left of the start at rest when stationary noise begins.
MAX_WARM_UP = 1_000_000


@dataclass(frozen=True)
class Noise:
    """`ε_t = Σ_j ar[j] ε_{t-1-j} + Σ_j ma[j] u_{t-j}` for draws `u` of unit variance.

    `degrees_of_freedom`, `hold` and `push` each break one assumption of a Gaussian ARMA likelihood.
    None stops the state `memory` steps back from being an instrument.
    """

    ma: tuple[float, ...] = (1.0,)
    ar: tuple[float, ...] = ()
    shared: bool = False  # One draw serves all action dimensions.
    degrees_of_freedom: float | None = None  # Student's t draws in place of normal ones.
    hold: int = 0  # Each draw repeats for 0 to `hold` more steps, all equally likely.
    # `u_t` also moves `s_t` by `u_t * push` before the expert sees it. The state then reveals the
    # newest draw, which no past residual does.
    push: tuple[float, ...] = ()
    stationary: bool = False  # An episode starts with the noise in full swing, not at rest.

    def __post_init__(self) -> None:
        for name in ("ma", "ar", "push"):
            object.__setattr__(self, name, numbers(f"noise: {name}", getattr(self, name)))
        check_steps("noise: hold", self.hold)
        if not any(self.ma):
            raise InputError("noise: ma needs at least one weight that is not zero")
        if self._slowest_pole > 1 - 1e-9:
            raise InputError(f"noise: ar {list(self.ar)} is not stationary, so it would grow")
        for name in ("shared", "stationary"):
            if not isinstance(flag := getattr(self, name), bool):
                raise InputError(f"noise: {name} must be true or false, not {flag!r}")
        if self._warm_up > MAX_WARM_UP:
            raise InputError(f"noise: ar {list(self.ar)} forgets too slowly to start in full swing")
        if self.degrees_of_freedom is not None:
            check_above("noise: degrees_of_freedom", self.degrees_of_freedom, 2)
        if self.hold and (self.ar or len(self.ma) > 1):
            raise InputError("noise: hold replaces the filter, so it takes no horizon, ma or ar")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Takes the fields, and also `horizon` and `std`.

        `horizon: H` is the sum of the last H + 1 draws. `std` rescales `ma` so that the noise has
        this stationary standard deviation.
        """
        check_keys("noise", config, ["horizon", "std", *(field.name for field in fields(cls))])
        settings = dict(config)
        std = settings.pop("std", None)
        if "horizon" in settings:
            if "ma" in settings:
                raise InputError("noise: give horizon or ma, not both")
            check_steps("noise: horizon", settings["horizon"])
            settings["ma"] = (1.0,) * (settings.pop("horizon") + 1)
        noise = cls(**settings)
        if std is None:
            return noise
        check_above("noise: std", std, 0)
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

    @cached_property
    def _slowest_pole(self) -> float:
        return float(np.abs(np.roots([1.0, *np.negative(self.ar)])).max(initial=0.0))

    @property
    def _warm_up(self) -> int:
        """The steps that are drawn before an episode begins, and thrown away."""
        if not self.stationary:
            return 0
        settling = np.log(FORGOTTEN) / np.log(self._slowest_pole) if any(self.ar) else 0
        # Held draws lose step with the start within a few of their runs.
        return len(self.ma) - 1 + len(self.ar) + int(settling) + 10 * self.hold

    def sample(self, rng: np.random.Generator, steps: int, dims: int) -> np.ndarray:
        """One episode's action noise, of shape (steps, dims)."""
        return self.sample_with_pushes(rng, steps, dims)[0]

    def sample_with_pushes(
        self, rng: np.random.Generator, steps: int, dims: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The action noise and the pushes, (steps, len(push)), that its first dimension gives."""
        from scipy.signal import lfilter  # Slow to import, and checking a config does not need it.

        draws = self._draw(rng, self._warm_up + steps, 1 if self.shared else dims)
        noise = lfilter(self.ma, [1.0, *np.negative(self.ar)], draws, axis=0)
        return noise[-steps:] * np.ones(dims), np.outer(draws[-steps:, 0], self.push)

    def _draw(self, rng: np.random.Generator, steps: int, dims: int) -> np.ndarray:
        if (freedom := self.degrees_of_freedom) is None:
            draws = rng.standard_normal((steps, dims))
        else:
            draws = rng.standard_t(freedom, (steps, dims)) * np.sqrt(1 - 2 / freedom)
        if self.hold:
            ends = np.cumsum(rng.integers(1, self.hold + 1, steps, endpoint=True))
            draws = draws[np.searchsorted(ends, np.arange(steps), side="right")]
        return draws

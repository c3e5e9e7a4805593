"""An ARMA process: its state-space form, its autocovariance and its free coordinates."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steadyhand.compiling import compiled

_LARGEST_REFLECTION = 0.999  # Keeps the autoregression stationary.
_LEAST_INHERITED = 1e-4  # At exactly zero, a filter that is not invertible would blow up.


@dataclass(frozen=True)
class Arma:
    """`r[t] = Σ ar[i]·r[t-1-i] + u[t] + Σ ma[j]·u[t-1-j]` for draws `u` of variance one."""

    ar: tuple[float, ...] = ()
    ma: tuple[float, ...] = ()
    # The share of the stationary variance that an episode inherits: 0 at rest, 1 in full swing.
    inherited: float = 1.0

    @property
    def order(self) -> tuple[int, int]:
        return len(self.ar), len(self.ma)

    @property
    def name(self) -> str:
        p, q = self.order
        return f"ARMA({p}, {q})" if p and q else f"AR({p})" if p else f"MA({q})" if q else "white"

    def state_space(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Harvey's form `x'[i] = feedback[i]·x[0] + x[i+1] + loading[i]·u`, and `Cov(x)`."""
        feedback, loading = np.zeros((2, max(len(self.ar), len(self.ma) + 1)))
        feedback[: len(self.ar)], loading[: len(self.ma) + 1] = self.ar, (1.0, *self.ma)
        return feedback, loading, _stationary_covariance(feedback, loading)

    def autocovariance(self, lags: int) -> np.ndarray:
        """The stationary autocovariance at lags 0 to `lags`."""
        feedback, _, covariance = self.state_space()
        column, values = covariance[0], np.empty(lags + 1)
        for lag in range(lags + 1):
            values[lag], column = column[0], feedback * column[0] + np.append(column[1:], 0)
        return values

    def coordinates(self) -> list[float]:
        """Numbers that `at` maps back to this process. Any numbers give a stationary one."""
        if self.order == (0, 0):
            return []
        ar, reflections = np.array(self.ar), np.empty(len(self.ar))
        while len(ar):
            last = np.clip(ar[-1], 1e-9 - _LARGEST_REFLECTION, _LARGEST_REFLECTION - 1e-9)
            reflections[len(ar) - 1] = last
            ar = (ar[:-1] + last * ar[:-1][::-1]) / (1 - last**2)
        inherited = max(self.inherited - _LEAST_INHERITED, 1e-8) ** 0.5
        return [*np.arctanh(reflections / _LARGEST_REFLECTION), *self.ma, inherited]

    def at(self, coordinates: np.ndarray) -> Self:
        """The process of the same order at these coordinates."""
        if self.order == (0, 0):
            return self
        ar: list[float] = []
        for reflection in (_LARGEST_REFLECTION * np.tanh(coordinates[: len(self.ar)])).tolist():
            ar = [a - reflection * b for a, b in zip(ar, ar[::-1], strict=True)] + [reflection]
        *ma, inherited = coordinates[len(ar) :].tolist()
        return type(self)(tuple(ar), tuple(ma), _LEAST_INHERITED + inherited**2)


@compiled
def _stationary_covariance(feedback: np.ndarray, loading: np.ndarray) -> np.ndarray:
    """Solve the Lyapunov equation by doubling."""
    power = np.eye(len(feedback), k=1)
    power[:, 0] = feedback
    covariance = np.outer(loading, loading)
    for _ in range(24):
        covariance = covariance + power @ covariance @ power.T
        power = power @ power
        if np.abs(power).max() < 1e-9:
            break
    return covariance

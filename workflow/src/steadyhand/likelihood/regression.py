"""Maximum likelihood for one series: a linear regression whose errors are ARMA of a given order.

The coefficients are solved exactly for each filter, and the filter takes Levenberg-Marquardt
steps that allow for that (variable projection), so the two converge together.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from steadyhand.likelihood.arma import Arma

_LARGEST_REFLECTION = 0.999  # Keeps the autoregression stationary.
_LEAST_INHERITED = 1e-4  # At exactly zero, a filter that is not invertible would blow up.
_NUDGE = 1e-6  # For forward differences.
_ENOUGH = 0.02  # A gain in log likelihood too small to chase.


@dataclass(frozen=True, eq=False)
class ArmaFit:
    arma: Arma
    coefficients: np.ndarray
    draw_std: float  # The standard deviation of the filter's draws.
    loss: float  # The negative log likelihood, less a constant.
    rows: int

    @property
    def bic(self) -> float:
        """Schwarz's criterion, in units of log likelihood."""
        terms = sum(self.arma.order)
        return self.loss + 0.5 * (terms + (terms > 0)) * np.log(self.rows)


@dataclass(frozen=True, eq=False)
class ArmaRegression:
    """`target = features @ coefficients + noise`, with a ridge penalty on the coefficients."""

    target: np.ndarray  # (rows,)
    features: np.ndarray  # (rows, k), where k may be zero
    steps: np.ndarray  # Each row's position in its episode.
    penalty: float | np.ndarray = 1e-8  # Added to the diagonal of the normal equations.

    def solve(self, arma: Arma) -> ArmaFit:
        """Generalised least squares under a fixed filter."""
        return _Solution(self, arma).fit

    def fit(self, start: Arma, iterations: int = 40) -> ArmaFit:
        """The best filter of `start`'s order that descent from `start` reaches."""
        best = _Solution(self, start)
        if start.order == (0, 0):
            return best.fit
        p, damping = len(start.ar), 1e-3
        for _ in range(iterations):
            position = _unconstrain(best.fit.arma)
            curvature, slope = best.linearise(position, p)
            ridge = np.eye(len(position)) * (np.trace(curvature) / len(position) + 1e-300)
            while damping < 1e4:
                move = np.linalg.solve(curvature + damping * ridge, -slope)
                trial = _Solution(self, _constrain(position + move, p))
                if trial.fit.loss < best.fit.loss:
                    break
                damping *= 8
            else:
                break
            gain, best, damping = best.fit.loss - trial.fit.loss, trial, max(damping / 6, 1e-9)
            if gain < _ENOUGH:
                break
        return best.fit

    def innovations(self, arma: Arma, values: np.ndarray) -> np.ndarray:
        """Scaled by the filter's determinant, so that the likelihood is a sum of squares."""
        whitened = arma.whiten(values, self.steps)
        return whitened * np.exp(arma.log_scale(self.steps) / len(self.steps))


class _Solution:
    """The best coefficients for one filter, and what a step from there needs."""

    def __init__(self, problem: ArmaRegression, arma: Arma) -> None:
        self.problem = problem
        rows = len(problem.steps)
        self.design = problem.innovations(arma, problem.features)
        target = problem.innovations(arma, problem.target)
        gram = self.design.T @ self.design
        gram[np.diag_indices_from(gram)] += problem.penalty + 1e-12 * np.trace(gram)
        self.gram = cho_factor(gram, check_finite=False)
        coefficients = cho_solve(self.gram, self.design.T @ target, check_finite=False)
        self.errors = target - self.design @ coefficients
        squares = self.errors @ self.errors + np.sum(problem.penalty * coefficients**2)
        std = np.sqrt(squares / rows + 1e-300)
        draw_std = std * np.exp(-arma.log_scale(problem.steps) / rows)
        self.fit = ArmaFit(arma, coefficients, float(draw_std), float(rows * np.log(std)), rows)

    def linearise(self, position: np.ndarray, p: int) -> tuple[np.ndarray, np.ndarray]:
        """The Gauss-Newton curvature and the slope of the squared errors in the filter."""
        problem = self.problem
        residuals = problem.target - problem.features @ self.fit.coefficients
        nudged = position + _NUDGE * np.eye(len(position) + 1, len(position))
        errors = np.array([problem.innovations(_constrain(each, p), residuals) for each in nudged])
        jacobian = (errors[:-1] - errors[-1]) / _NUDGE
        overlap = jacobian @ self.design
        absorbed = overlap @ cho_solve(self.gram, overlap.T, check_finite=False)
        return jacobian @ jacobian.T - absorbed, jacobian @ self.errors


def _constrain(position: np.ndarray, p: int) -> Arma:
    """Any numbers give a stationary filter: the first `p` set its reflection coefficients."""
    ar: list[float] = []
    for reflection in (_LARGEST_REFLECTION * np.tanh(position[:p])).tolist():
        ar = [a - reflection * b for a, b in zip(ar, ar[::-1], strict=True)] + [reflection]
    inherited = _LEAST_INHERITED + float(position[-1]) ** 2
    return Arma(tuple(ar), tuple(position[p:-1].tolist()), inherited)


def _unconstrain(arma: Arma) -> np.ndarray:
    ar, reflections = np.array(arma.ar), np.empty(len(arma.ar))
    while len(ar):
        last = np.clip(ar[-1], 1e-9 - _LARGEST_REFLECTION, _LARGEST_REFLECTION - 1e-9)
        reflections[len(ar) - 1] = last
        ar = (ar[:-1] + last * ar[:-1][::-1]) / (1 - last**2)
    inherited = np.sqrt(max(arma.inherited - _LEAST_INHERITED, 1e-8))
    return np.r_[np.arctanh(reflections / _LARGEST_REFLECTION), arma.ma, inherited]

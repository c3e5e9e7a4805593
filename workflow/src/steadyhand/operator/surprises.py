"""What each state holds beyond a forecast from the rows before it: `w[t] = s[t] - ŝ[t]`.

A gust that moves hand and plant alike, or a noisy sensor, ties the wobble to the present state.
Letting the wobble depend on `w` takes that tie out, and leaves the policy to be learnt from the
part of the state that was foreseen. This is a control function: an instrument within a likelihood.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from steadyhand.stats.features import Bends
from steadyhand.stats.ridge import ridge, solve_ridge

LOOK_BACK = 3  # Rows. More than one lets the forecast follow a slow wind and see through a sensor.
# A sensor's error takes several rows to show. Fewer lags predict as well, but leave a bias.
BLURRED_LAGS = 5
MOMENTUM = 0.75  # More shows that the state omits a speed, or that a smooth force acts on it.
_BENDS = 32
_MOST_COLUMNS = 48  # Of states and actions that the forecast reads, the most varied directions.
_MOST_SURPRISES = 6
_BLURRED = 0.15  # Sensor noise alone gives errors a correlation of -0.5 from row to row.
_LEAST_SHARE = 2e-3  # Of the state's move. Less is the forecast's own misfit, or rounding.


@dataclass(frozen=True, eq=False)
class Forecast:
    reads: np.ndarray  # (n + m, k)
    bends: Bends
    weights: np.ndarray  # (2, features, n): from the last row alone, and from LOOK_BACK rows.
    directions: np.ndarray  # (n, surprises), to errors that are uncorrelated and of variance one.
    # (bends, k): the curved part of how actions follow the state. A sensor's noise reaches the
    # residual through the policy's slope, so there it gives further surprises.
    response: np.ndarray
    state_bends: Bends
    blurred: bool  # Whether surprises tend to be undone a row later, as a noisy sensor's are.
    momentum: float  # The largest share of a column's surprise that looking further back removes.

    @classmethod
    def fit(
        cls, states: np.ndarray, actions: np.ndarray, history: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Each column uses bends and earlier rows only if they pay, by Schwarz's criterion."""
        both = np.c_[states, actions]
        reads = np.eye(both.shape[1])
        if len(reads) > _MOST_COLUMNS:
            reads = np.linalg.eigh(both.T @ both)[1][:, -_MOST_COLUMNS:] / 2
        bends = Bends.draw(both @ reads, _BENDS, rng)
        rows = np.flatnonzero(history >= min(LOOK_BACK, max(history.max(), 0)))
        design, moves = _design(both @ reads, bends, history)[rows], _moves(states)[rows]
        gram, moment, count = design.T @ design, design.T @ moves, max(len(rows), 2)
        linear, curved = 1 + reads.shape[1], 1 + reads.shape[1] + _BENDS
        sets = [
            np.r_[:linear],
            np.r_[:curved],
            np.r_[:linear, curved : len(gram)],
            np.r_[: len(gram)],
        ]
        weights = np.zeros((len(sets), *moment.shape))
        for each, used in zip(weights, sets, strict=True):
            each[used] = solve_ridge(gram[np.ix_(used, used)], moment[used], 1e-6)
        variance = np.mean(moves**2, 0) + 1e-12
        left = np.sum((moves - design @ weights) ** 2, 1) / count / variance + _LEAST_SHARE / 10
        sizes = np.array([len(used) for used in sets])[:, None]
        cost = np.where(4 * sizes > count, np.inf, count * np.log(left) + sizes * np.log(count))
        short, long, columns = cost[:2].argmin(0), cost.argmin(0), np.arange(len(variance))
        chosen = np.stack([weights[short, :, columns].T, weights[long, :, columns].T])
        errors = (moves - design @ chosen[1]) / np.sqrt(variance)
        shares, axes = np.linalg.eigh(errors.T @ errors / count)
        kept = np.flatnonzero(shares > _LEAST_SHARE)[::-1][:_MOST_SURPRISES]
        directions = axes[:, kept] / np.sqrt(np.outer(variance, shares[kept]))
        gained = (left[short, columns] - left[long, columns]) / (left[short, columns] + 0.01)
        last = moves - design @ chosen[0]
        follows = np.flatnonzero(np.diff(rows) == 1)
        echo = (
            np.sum(last[follows] * last[follows + 1], 0)
            / count
            / variance
            / (left[short, columns] + 0.01)
        )
        state_bends = Bends.draw(states, _BENDS, rng)
        features = np.c_[state_bends(states), states, np.ones(len(states))]
        response = ridge(
            features, actions, np.r_[np.ones(_BENDS), np.full(len(variance) + 1, 1e-6)]
        )[:_BENDS, :2]
        blurred = bool(echo.min() < -_BLURRED)
        response = response[:, : 2 * blurred]
        return cls(
            reads,
            bends,
            chosen,
            directions,
            response,
            state_bends,
            blurred,
            float(np.max(gained * (echo > 0))),
        )

    def surprises(self, states: np.ndarray, actions: np.ndarray, history: np.ndarray) -> np.ndarray:
        """(rows, surprises), zero where no row came just before."""
        design = _design(np.c_[states, actions] @ self.reads, self.bends, history)
        short, long = design @ self.weights
        errors = _moves(states) - np.where(history[:, None] >= LOOK_BACK, long, short)
        errors *= history[:, None] > 0
        bent = (self.state_bends(states) - self.state_bends(states - errors)) @ self.response
        return np.c_[errors @ self.directions, bent]


def lagged(values: np.ndarray, history: np.ndarray, lags: range) -> np.ndarray:
    """The values so many rows earlier, side by side, and zero where that lies beyond a gap."""
    return np.hstack([np.roll(values, lag, 0) * (history[:, None] >= lag) for lag in lags])


def unforeseen_size(known: np.ndarray, series: np.ndarray, history: np.ndarray) -> float:
    """The deviation of what earlier rows of `known` leave of `series`, by least squares."""
    rows = history >= min(LOOK_BACK, history.max())
    earlier = lagged(known[:, -_MOST_COLUMNS:], history, range(1, LOOK_BACK + 1))[rows]
    design = np.c_[earlier, np.ones(len(earlier))]
    return float(np.std(series[rows] - design @ ridge(design, series[rows], 1e-6)))


def _moves(states: np.ndarray) -> np.ndarray:
    return np.diff(states.astype(np.float64), axis=0, prepend=0)


def _design(values: np.ndarray, bends: Bends, history: np.ndarray) -> np.ndarray:
    last, earlier = np.roll(values, 1, 0), lagged(values, history, range(2, LOOK_BACK + 1))
    return np.c_[np.ones(len(values)), last, bends(last), earlier]

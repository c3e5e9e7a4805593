"""How well the log pins the operator down, and how far a clone lies from the intent.

Every interval is at 95%, and takes the chosen parts as given.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from steadyhand.operator.estimator import TERMS_ROWS, Estimator, Stage
from steadyhand.operator.portrait import describe
from steadyhand.operator.record import Record
from steadyhand.operator.regression import Fit
from steadyhand.operator.structure import gain_over
from steadyhand.seeds import stream
from steadyhand.stats.kalman import ABOVE, BELOW, EXACT

_TAILS = (0.025, 0.975)
_DRAWS, _DRAW_ROWS = 200, 2000
_DELAY_MOVES = (1, 2, 3, 5, 8, 13, 21)


def intervals(estimator: Estimator, stage: Stage, found: dict[str, Any]) -> dict[str, Any]:
    """A `[low, high]` in the place of each number of `found`, from `describe`, that has one."""
    rows, operator = estimator.scored.sample(TERMS_ROWS), stage.found.operator
    seen = rows.history[:, None] >= 0
    saturated = mean_over_runs(rows, np.isin(rows.kinds, (ABOVE, BELOW)), seen)[1]
    lag, std, autocorrelation = _plausible_terms(estimator, stage, found)
    # The draws hold the surprises' weights and each episode's loudness fixed. Runs vary in both.
    residuals = operator.residuals(rows, stage.outputs[: len(rows)])
    square, spread = mean_over_runs(rows, residuals**2, rows.kinds == EXACT)
    by_runs = np.sqrt(spread / np.maximum(square, 1e-300)[:, None]).T * found["wobble"]["std"]
    return {
        "delay": plausible_delays(stage.found.fits[0]),
        "lag": lag.tolist() if found["lag"] else None,
        "wobble": {
            "std": np.c_[np.minimum(std[0], by_runs[0]), np.maximum(std[1], by_runs[1])].tolist(),
            "autocorrelation": autocorrelation.T.tolist(),
        },
        "saturated": np.minimum(saturated, 1).tolist(),
    }


def cost_of_cloning(estimator: Estimator, stage: Stage) -> dict[str, Any]:
    """The root mean square distance between clone and intent, for each action."""
    rows = estimator.scored
    gaps = within_stops(estimator, estimator.clone) - within_stops(estimator, stage)
    gaps *= np.ptp(rows.actions, axis=0) > 0
    square, spread = mean_over_runs(rows, gaps**2, rows.history[:, None] >= 0)
    return {
        "distance": np.sqrt(square).tolist(),
        "interval": np.sqrt(spread).tolist(),
        "share": (np.sqrt(square) / rows.frame.actions.scale).tolist(),
    }


def within_stops(estimator: Estimator, stage: Stage) -> np.ndarray:
    """The stage's held-out outputs in the log's units, limited as its policy would be."""
    actions = estimator.scored.frame.actions.undo(stage.outputs.astype(float))
    return actions.clip(estimator.limits["low"], estimator.limits["high"])


def mean_over_runs(
    record: Record, values: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean in the rows that count, and its interval (columns, 2), from zero up."""
    sums, sizes = record.each_run(1.0 * (values * counts).T), record.each_run(1.0 * counts.T)
    total, freedom = np.maximum(sizes.sum(1), 1), max(len(record.lengths) - 1, 1)
    mean = sums.sum(1) / total
    error = np.linalg.norm(sums - mean[:, None] * sizes, axis=1) / total * np.sqrt(1 + 1 / freedom)
    return mean, np.maximum(mean[:, None] + np.outer(error, stats.t.ppf(_TAILS, freedom)), 0)


def plausible_delays(fit: Fit) -> list[int | None]:
    """Up to the nearest on each side whose refit is decisively worse. None: no longer one is."""
    chosen = fit.channel.delay

    def first_worse(delays: list[int]) -> int | None:
        other = fit
        for delay in dict.fromkeys(delays):
            other = other.moved(replace(other.channel, delay=delay)).descend(0.5, 12).scored()
            if gain_over(fit, other).decisive:
                return delay
        return None

    shorter = first_worse([max(chosen - move, 0) for move in _DELAY_MOVES if chosen])
    # The surprises' weights can cancel the hand's first answer, which is what a delay does.
    hidden = chosen + fit.channel.cause_lags
    longer = first_worse([hidden + move for move in _DELAY_MOVES])
    return [0 if shorter is None else shorter + 1, None if longer is None else longer - 1]


def _plausible_terms(
    estimator: Estimator, stage: Stage, found: dict[str, Any]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The low and high ends of the lag, the wobble's sizes and its autocorrelation."""
    rows, operator, fits = (
        estimator.scored.sample(_DRAW_ROWS),
        stage.found.operator,
        stage.found.fits,
    )
    rng, outputs = stream(estimator.seed, "intervals"), stage.outputs[: len(rows)]
    draws = [
        fits[axis].plausible_channels(rng, _DRAWS) if axis in fits else [channel] * _DRAWS
        for axis, channel in enumerate(operator.channels)
    ]
    centre, *drawn = (
        describe(rows, replace(operator, channels=channels), outputs)["wobble"]
        for channels in (operator.channels, *zip(*draws, strict=True))
    )

    def around(name: str) -> np.ndarray:
        """A few rows show how far the draws stray, but the estimate came from all."""
        strays = np.quantile([each[name] for each in drawn], _TAILS, axis=0) - centre[name]
        return found["wobble"][name] + np.array([strays[0].clip(max=0), strays[1].clip(min=0)])

    lag = np.quantile([channel.lag for channel in draws[0]], _TAILS)
    return lag, around("std").clip(min=0), around("autocorrelation").clip(-1, 1)

"""One table that puts each claim of the appendix beside what we measure."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from steadyhand.demonstrations import Demonstrations
from steadyhand.study.theory import cost_gap, guarantees
from steadyhand.study.theory.ill_posedness import kappa
from steadyhand.study.theory.sampled import sample_moments, settled_rows, simulate
from steadyhand.study.theory.stationary import Moments, clean_cost, expert_moments, noisy_cost
from steadyhand.tasks.lqg import true_gain

DETAILED_HORIZONS = (1, 5, 10)  # The theorems are checked here; Lemma 3 and κ at every H.
FITS = 8  # Data sets for each H, of 1 to 128 episodes where there are as many.
PRMSE_GRID = np.geomspace(1e-4, 0.1, 7)

Row = tuple[str, float, float, float]  # claim, prmse, theory, measured


def check_theory(max_horizon: int, episodes: int, seed: int) -> pd.DataFrame:
    """Columns `horizon, claim, prmse, theory, measured`.

    | claim | theory | measured |
    |---|---|---|
    | `kappa` | `kappa_exact` | κ from the rollouts' sample moments |
    | `bias_position`, `bias_velocity` | the mean noise at a state (Lemma 3) | the bias of cloning |
    | `theorem_1`, `theorem_2` | the bound on PRMSE | PRMSE of a fitted policy |
    | `theorem_3` | κ · PRMSE | RMSE of the same policies |
    | `cost_noisy` | c · κ · PRMSE | the worst relative cost gap at that PRMSE |
    | `cost_clean` | c′ · PRMSE² | the same on episodes without noise |
    """
    rows: list[tuple] = []
    for horizon in range(1, max_horizon + 1):
        demos, moments = simulate(horizon, episodes, seed), expert_moments(horizon)
        found = list(_closed_forms(moments, sample_moments(demos, horizon)))
        if horizon in DETAILED_HORIZONS:
            found += [*_error_bounds(moments, demos, horizon), *_cost_gaps(moments, horizon)]
        rows += [(horizon, *row) for row in found]
    return pd.DataFrame(rows, columns=["horizon", "claim", "prmse", "theory", "measured"])


def _kappa(moments: Moments) -> float:
    return kappa(moments.covariance, moments.forecast)


def _closed_forms(exact: Moments, sampled: Moments) -> Iterator[Row]:
    yield "kappa", np.nan, _kappa(exact), _kappa(sampled)
    for column, name in enumerate(("bias_position", "bias_velocity")):
        yield name, np.nan, exact.confounding[0, column], sampled.confounding[0, column]


def _error_bounds(moments: Moments, demos: Demonstrations, horizon: int) -> Iterator[Row]:
    for part in np.split(np.arange(len(demos)), 2 ** np.arange(1, FITS + 1) - 1)[:FITS]:
        if part.size == 0:
            break
        sample = settled_rows(demos.select(part), horizon)
        gain, forecast = guarantees.two_stage_fit(*sample)
        fits = [("theorem_1", gain, guarantees.two_stage_bound(gain, forecast, moments))]
        fits += [
            ("theorem_2", gain, guarantees.game_bound(gain, critic, moments))
            for gain, critic in guarantees.play_game(*sample)
        ]
        for claim, gain, bound in fits:
            error = gain - true_gain()
            prmse = moments.projected_rms(error)
            yield claim, prmse, bound, prmse
            yield "theorem_3", prmse, _kappa(moments) * prmse, moments.rms(error)


def _cost_gaps(moments: Moments, horizon: int) -> Iterator[Row]:
    cost = partial(noisy_cost, horizon=horizon)
    slope = cost_gap.sensitivity(cost, moments) * _kappa(moments)
    curvature = cost_gap.clean_curvature(moments)
    for prmse in PRMSE_GRID:
        yield "cost_noisy", prmse, slope * prmse, cost_gap.worst_gap(cost, moments, prmse)
        clean_gap = cost_gap.worst_gap(clean_cost, moments, prmse)
        yield "cost_clean", prmse, curvature * prmse**2, clean_gap

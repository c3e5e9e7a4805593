"""A policy by two-stage least squares, with an earlier state as the instrument.

Noise that forgets after H steps is unrelated to `s[t-H]`, so the policy `K s + b` solves

    E[(a[t] - K s[t] - b) (1, s[t-H])] = 0.

Where H is not given, it is the shortest lag at which that fit's own residuals have forgotten.
The curved policy puts random tanh features beside `s` on both sides, and shrinks their weights.
"""

import numpy as np

from steadyhand.comparison.plant import bends, random_directions
from steadyhand.comparison.replay import sample
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.stats.episodes import ENOUGH_EPISODES, cut_into_stretches
from steadyhand.stats.instruments import WEAK_BELOW, TwoStageFit, two_stage_least_squares
from steadyhand.stats.ridge import solve_ridge
from steadyhand.stats.scaling import Units

LAGS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 32, 40, 50, 64, 80, 100)
FORGOTTEN = 0.05  # An autocorrelation this small leaves little bias.
SEARCH_ROWS = 40_000
CURVED_ROWS = 200_000
BENDS = 48
BEND_PENALTIES = 3.0, 100.0  # In the first stage and the second.


def horizon_for(demos: Demonstrations, horizon: int | str) -> int:
    """The one given or, for "auto", the one that the log calls for."""
    return _choose_lag(sample(demos, SEARCH_ROWS, 0))[0] if horizon == "auto" else int(horizon)


def fit_instrument(demos: Demonstrations, horizon: int | None = None) -> Policy:
    reason = ""
    if horizon is None:
        horizon, reason = _choose_lag(sample(demos, SEARCH_ROWS, 0))
    rows, clusters, estimate = _estimate(demos, horizon)

    count = len(np.unique(clusters))
    unit = "episodes" if len(_clustered(demos)) == len(demos) else "stretches of episodes"
    f = float(estimate.strength.f[-1])
    summary = (
        f"Two-stage least squares on {len(rows)} rows, with instruments at lag {horizon}{reason}."
    )
    if count == 1:
        # The scores of a lone cluster sum to zero, which would read as perfect precision.
        summary += " One short episode gives no standard errors and no first-stage F."
    else:
        summary += f" Errors are clustered over {count} {unit}; the first-stage F is {f:.3g}"
        summary += ", so the instruments are weak." if f < WEAK_BELOW else "."
        if count < ENOUGH_EPISODES:
            summary += " So few clusters make both look better than they are."
    if too_short := int((demos.lengths <= horizon).sum()):
        summary += f" Episodes too short for the lag, and left out: {too_short}."
    clustered = {
        "gain_standard_error": estimate.gain_error.tolist(),
        "intercept_standard_error": estimate.intercept_error.tolist(),
        "first_stage_f": f,
    }
    info = {
        "summary": summary,
        "horizon": horizon,
        "clusters": count,
        "gain": estimate.gain.tolist(),
        "intercept": estimate.intercept.tolist(),
        "first_stage_correlation": float(estimate.strength.correlation[-1]),
        **(clustered if count > 1 else dict.fromkeys(clustered)),
    }
    return Policy.linear(estimate.gain, estimate.intercept, info=info)


def fit_curved_instrument(demos: Demonstrations, seed: int) -> Policy:
    lag, reason = _choose_lag(sample(demos, SEARCH_ROWS, seed))
    demos = sample(demos, CURVED_ROWS, seed)
    rows, units = demos.rows_with_history(lag), Units.standard(demos.states)
    states = units(demos.states)
    directions = 0.7 * random_directions(states.shape[1], BENDS, stream(seed, "instrument"))
    features = np.c_[bends(states, directions), states, np.ones(len(states))]
    now, before, is_bend = features[rows], features[rows - lag], np.arange(len(features.T)) < BENDS
    cross = before.T @ now
    first = solve_ridge(before.T @ before, cross, BEND_PENALTIES[0] * is_bend)
    moment = first.T @ (before.T @ demos.actions[rows])
    found = solve_ridge(cross.T @ first, moment, BEND_PENALTIES[1] * is_bend)
    summary = f"Two-stage least squares on smooth features, with instruments at lag {lag}{reason}."
    return Policy(
        weights=(directions[None, :-1], found[None, :BENDS]),
        biases=(directions[-1:], found[-1:]),
        activation="tanh",
        skip=found[None, BENDS:-1],
        state_offset=units.offset,
        state_scale=units.scale,
        info={"summary": summary, "horizon": lag},
    )


def _clustered(demos: Demonstrations) -> Demonstrations:
    return cut_into_stretches(demos) if len(demos) < ENOUGH_EPISODES else demos


def _estimate(demos: Demonstrations, lag: int) -> tuple[np.ndarray, np.ndarray, TwoStageFit]:
    rows = demos.rows_with_history(lag)
    clusters = _clustered(demos).episode_of_row[rows]
    estimate = two_stage_least_squares(
        demos.actions[rows], demos.states[rows], demos.states[rows - lag], clusters
    )
    return rows, clusters, estimate


def _choose_lag(demos: Demonstrations) -> tuple[int, str]:
    chosen = LAGS[0]
    for lag in LAGS:
        if 4 * (demos.history >= lag).sum() < len(demos.states):
            break
        rows, _, estimate = _estimate(demos, lag)
        if estimate.strength.f[-1] < WEAK_BELOW:
            break
        chosen = lag
        residuals = demos.actions - demos.states @ estimate.gain.T
        residuals = Units.standard(residuals)(residuals)
        memory = np.abs((residuals[rows] * residuals[rows - lag]).mean(0, float)).mean()
        if memory < max(FORGOTTEN, 2 / np.sqrt(len(rows))):
            return lag, ", the shortest at which the residuals have forgotten"
    return chosen, ", the longest that the log supports, though the noise may last longer"

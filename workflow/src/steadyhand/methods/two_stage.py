"""Two-stage least squares, with the state `horizon` steps back as the instrument.

Noise that forgets after H steps is unrelated to `s[t-H]`, so the linear policy `K s + b` solves

    E[(a[t] - K s[t] - b) (1, s[t-H])] = 0.
"""

from collections.abc import Sequence

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.stats.episodes import ENOUGH_EPISODES, cut_into_stretches
from steadyhand.stats.instruments import WEAK_BELOW, two_stage_least_squares


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    horizon: int = 1,  # Steps after which the noise has forgotten.
    model: str = "linear",
) -> list[Policy]:
    """The estimate is in closed form, so the seeds change nothing."""
    if model != "linear":
        raise InputError(f"two_stage fits only model='linear', not {model!r}")
    return [_fit_one(demos, int(horizon)) for demos in datasets]


def _fit_one(demos: Demonstrations, horizon: int) -> Policy:
    rows = demos.rows_with_history(horizon)
    stretches = cut_into_stretches(demos) if len(demos) < ENOUGH_EPISODES else demos
    clusters = stretches.episode_of_row[rows]
    estimate = two_stage_least_squares(
        demos.actions[rows], demos.states[rows], demos.states[rows - horizon], clusters
    )

    count = len(np.unique(clusters))
    unit = "episodes" if len(stretches) == len(demos) else "stretches of episodes"
    f = float(estimate.strength.f[-1])
    summary = f"Two-stage least squares on {len(rows)} rows, with instruments at lag {horizon}."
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

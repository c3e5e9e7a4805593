"""Whitened cloning: fit the policy and the noise together, by exact likelihood.

Given a policy, the residuals `r = a - π(s)` of an episode are its noise. For Gaussian ARMA noise
with covariance `Σ(θ)` over steps and actions, minimise over both `π` and `θ`

    ½ rᵀ Σ(θ)⁻¹ r + ½ log det Σ(θ) + ½ λ ‖weights‖²,

summed over episodes. This is the prediction-error method of closed-loop system identification.
What is left of a residual after its own past is a fresh draw, which has not yet moved the state,
so the fit is not confounded. `ensemble/` holds the search, and `likelihood/` the noise.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.obstacles import obstacle_to_whitening
from steadyhand.ensemble.estimator import estimate
from steadyhand.ensemble.folds import Bounds
from steadyhand.policy import Policy


def fit(
    datasets: Sequence[Demonstrations],
    seeds: Sequence[int],
    *,
    model: Literal["mlp", "linear"] = "mlp",
    steps: int | None = None,  # The most steps that the whole search may take.
    hidden: int | None = None,  # Units in each of two layers: 48, or 64 for wide or large data.
    action_bounds: Bounds | None = None,  # Clamp the output, during training too.
    cautious: bool = True,  # Return `tuned_bc`'s policy where the data cannot support a correction.
) -> list[Policy]:
    policies = []
    for demos, seed in zip(datasets, seeds, strict=True):
        obstacle = obstacle_to_whitening(demos, seed) if cautious else None
        white = obstacle is not None
        policy = estimate(
            demos, seed, white=white, model=model, steps=steps, hidden=hidden, bounds=action_bounds
        )
        summary = f"{_outcome(policy.info['noise'], obstacle)} {policy.info['summary']}"
        if "rival_noise" in policy.info:
            summary += (
                " A quite different policy, with other noise, fits about as well: "
                "more episodes from varied starts would separate the two."
            )
        info = {**policy.info, "summary": summary, "whitened": not white}
        policies.append(replace(policy, info=info))
    return policies


def _outcome(noise: dict[str, Any], obstacle: str | None) -> str:
    if obstacle:
        return f"Fitted by tuned cloning (tuned_bc), with no correction. {obstacle}"
    if noise["model"] == "white":
        return "Fitted by whitened cloning, which found white noise and so little to correct."
    return (
        f"Fitted by whitened cloning, corrected for {noise['model']} noise with a lag-1 "
        f"autocorrelation of {noise['autocorrelation'][1]:.2f}."
    )

"""No study runs on an expert that cannot do its task."""

import logging
from dataclasses import replace

from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.seeds import derive_seed
from steadyhand.simulation.fleet import Fleet
from steadyhand.simulation.lockstep import run_episodes

logger = logging.getLogger(__name__)


class WeakExpertError(InputError):
    """The expert's return is below what the task asks."""


def vetted(
    expert: Policy,
    name: str,
    fleet: Fleet,
    seed: int,
    *,
    steps: int,
    episodes: int,
    min_return: float,
    advice: str,
) -> Policy:
    """With its mean return over clean episodes of at most `steps` steps in its `info`."""
    starts = [derive_seed(seed, "expert test", episode) for episode in range(episodes)]
    mean_return = run_episodes(fleet, expert, starts, steps).returns.mean()
    summary = f"{name} averaged a return of {mean_return:.1f} over {episodes} clean episodes"
    if not mean_return >= min_return:
        raise WeakExpertError(
            f"the expert is weak: {summary}, below min_return {min_return:g}; {advice}"
        )
    logger.info(summary)
    info = {
        "method": "expert",
        "seed": seed,
        "summary": f"{summary}.",
        "mean_return": float(mean_return),
    }
    return replace(expert, info=expert.info | info)

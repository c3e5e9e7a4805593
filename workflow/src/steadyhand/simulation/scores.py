"""Every metric of one policy, by the names it has in the table of scores."""

from types import ModuleType

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.metrics import action_errors, gain_error
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out
from steadyhand.simulation.world import World


def score(
    task: ModuleType,
    policy: Policy,
    noise: Noise | World,
    *,
    noisy: Demonstrations,
    clean: Demonstrations,
    rollouts: int,
    seed: int,
) -> dict[str, float]:
    """Errors on the two test sets, and mean returns of `rollouts` noisy and clean episodes.

    Policies scored with one seed meet the same starts and the same noise. They act at once,
    without the operator's delay, lag, held keys or hidden goal.
    """
    scores: dict[str, float] = {}
    world = World.of(noise)
    deployed = world.within_stops(policy)
    for name, test, met in (("noisy", noisy, world.deployed), ("clean", clean, world.calm)):
        returns = roll_out(task, deployed, met, rollouts, seed).returns
        metrics = {**action_errors(deployed, test), "return": float(returns.mean())}
        scores |= {f"{metric}_{name}": value for metric, value in metrics.items()}
    if hasattr(task, "true_gain") and (error := gain_error(policy, task.true_gain())) is not None:
        scores["gain_error"] = error
    return scores

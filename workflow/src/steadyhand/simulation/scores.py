"""Every metric of one policy, by the names it has in the table of scores."""

from types import ModuleType

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.metrics import action_errors, gain_error
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out


def score(
    task: ModuleType,
    policy: Policy,
    noise: Noise,
    *,
    noisy: Demonstrations,
    clean: Demonstrations,
    rollouts: int,
    seed: int,
) -> dict[str, float]:
    """Errors on the two test sets, and mean returns of `rollouts` noisy and clean episodes.

    Policies scored with one seed meet the same starts and the same noise.
    """
    scores: dict[str, float] = {}
    for name, test, added in (("noisy", noisy, noise), ("clean", clean, None)):
        returns = roll_out(task, policy, added, rollouts, seed).returns
        metrics = {**action_errors(policy, test), "return": float(returns.mean())}
        scores |= {f"{metric}_{name}": value for metric, value in metrics.items()}
    if hasattr(task, "true_gain") and (error := gain_error(policy, task.true_gain())) is not None:
        scores["gain_error"] = error
    return scores

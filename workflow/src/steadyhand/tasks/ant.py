"""Four legs, 27 states and 8 torques: Gymnasium's Ant-v5, with no contact forces in the state."""

from gymnasium import Env

from steadyhand.policy import Policy
from steadyhand.simulation.locomotion import Walkers, make_walker
from steadyhand.simulator import Simulator

ACTION_BOUNDS = (-1.0, 1.0)
EPISODE_STEPS = 1000
CONDA_ENV = "locomotion"


def make_env() -> Env:
    return make_walker("Ant-v5", include_cfrc_ext_in_observation=False)


def make_fleet() -> Walkers:
    return Walkers(make_env())


def make_simulator() -> Simulator:
    return make_fleet().simulate


def make_expert(
    seed: int, *, steps: int = 3_000_000, min_return: float = 2000.0, test_episodes: int = 20
) -> Policy:
    from steadyhand.simulation.ppo import FOR_WALKERS, train_expert  # Only training needs torch.

    return train_expert(
        make_env,
        seed,
        steps=steps,
        min_return=min_return,
        test_episodes=test_episodes,
        **FOR_WALKERS,
    )

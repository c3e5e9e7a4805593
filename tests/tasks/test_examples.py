from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from steadyhand.demonstrations import Demonstrations
from steadyhand.simulation.rollouts import roll_out


def load_example(name):
    spec = spec_from_file_location(name, Path(__file__).parents[2] / "examples" / f"{name}.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def test_the_pendulums_expert_swings_up_and_balances():
    pendulum = load_example("pendulum")
    rollouts = roll_out(pendulum, pendulum.make_expert(0), None, episodes=20, seed=0)
    assert min(states[-50:, 0].min() for states, _ in rollouts.episodes) > 0.98


def test_nearest_neighbour_agrees_with_a_search_of_all_pairs():
    rng = np.random.default_rng(0)
    states, queries = rng.normal(size=(2, 300, 3)) * [1, 100, 0] + [0, 5, 0.1]
    demos = Demonstrations.from_episodes([(states, rng.normal(size=(300, 2)))])
    [policy] = load_example("nearest_neighbour").fit([demos], [0], neighbours=3)
    logged, asked = (rows[:, :2] / states[:, :2].std(0) for rows in (states, queries))
    smoothed = demos.actions[cdist(logged, logged).argsort()[:, :3]].mean(1)
    np.testing.assert_allclose(policy(queries), smoothed[cdist(asked, logged).argmin(1)])

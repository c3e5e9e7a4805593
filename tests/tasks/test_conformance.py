"""What every file in steadyhand/tasks must do. A new task is picked up by its name."""

import ast
import inspect
import warnings

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from steadyhand.plugins import parameters_of, plugins
from steadyhand.policy import load_policy
from steadyhand.simulation.held_out import label_test_states
from steadyhand.simulation.lockstep import run_episodes
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate, make_fleet
from steadyhand.simulation.scores import score
from steadyhand.tasks import load_task

NOISE = Noise.from_config({"horizon": 2, "std": 1.0})
# Given to the experts that take them: the contract does not need a good expert.
LEAST_TRAINING = {"steps": 1, "min_return": -np.inf, "test_episodes": 1}


def make_expert(task, seed):
    taken = parameters_of(task.make_expert)
    return task.make_expert(seed, **{k: v for k, v in LEAST_TRAINING.items() if k in taken})


@pytest.fixture(scope="module", params=list(plugins("tasks")))
def task(request):
    return load_task(request.param)


@pytest.fixture(scope="module")
def expert(task):
    return make_expert(task, seed=0)


@pytest.fixture(scope="module")
def demos(task, expert):
    return demonstrate(task, expert, NOISE, episodes=4, seed=0)


def test_action_bounds_can_be_read_without_importing_the_task(task):
    body = ast.parse(inspect.getsource(task)).body
    values = {ast.unparse(n.targets[0]): n.value for n in body if isinstance(n, ast.Assign)}
    assert ast.literal_eval(values["ACTION_BOUNDS"]) == task.ACTION_BOUNDS


def test_the_environment_passes_gymnasiums_checker(task):
    if not hasattr(task, "make_env"):
        pytest.skip("the task steps its own fleet")
    with warnings.catch_warnings(action="ignore"):  # Its warnings are advice on style.
        check_env(task.make_env().unwrapped, skip_render_check=True)


def test_the_expert_follows_from_its_seed_and_survives_saving(task, expert, demos, tmp_path):
    make_expert(task, seed=0).save(tmp_path / "expert.safetensors")
    again = load_policy(tmp_path / "expert.safetensors")
    np.testing.assert_array_equal(again(demos.states), expert(demos.states))


def test_seeds_a_b_a_repeat_the_first_episode(task, expert):
    fleet = make_fleet(task)
    a, b, again = (run_episodes(fleet, expert, [seed], task.EPISODE_STEPS) for seed in (1, 2, 1))
    np.testing.assert_array_equal(again.episodes.states, a.episodes.states)
    assert again.returns == a.returns != b.returns


def test_an_episode_does_not_depend_on_how_many_run_beside_it(task, expert, demos):
    fewer = demonstrate(task, expert, NOISE, episodes=2, seed=0)
    # Batches of other sizes round differently, and a chaotic task soon magnifies that.
    for (states, _), (expected, _) in zip(fewer, demos.select([0, 1]), strict=True):
        np.testing.assert_allclose(states[:100], expected[:100], atol=1e-5)


def test_actions_are_clipped_to_the_bounds(task, expert, demos):
    if task.ACTION_BOUNDS is None:
        pytest.skip("the task has no bounds")

    def step(action):
        fleet = make_fleet(task)
        fleet.reset([0])
        return fleet.step(np.array([0]), np.zeros((1, expert.action_size)) + action)[0]

    low, high = map(np.asarray, task.ACTION_BOUNDS)
    np.testing.assert_allclose(step(low - 5), step(low))
    np.testing.assert_allclose(step(high + 5), step(high))
    np.testing.assert_array_equal(np.clip(actions := expert(demos.states), low, high), actions)


def test_the_simulator_predicts_logged_steps_in_any_order(task, demos):
    if not hasattr(task, "make_simulator"):
        pytest.skip("the task has no simulator")
    rows = np.random.default_rng(0).permutation(demos.rows_with_history(1))
    states, actions = demos.states[rows - 1], demos.actions[rows - 1]
    np.testing.assert_allclose(
        task.make_simulator()(states, actions), demos.states[rows], atol=1e-4
    )
    np.testing.assert_array_equal(states, demos.states[rows - 1])  # Its input is left alone.


def test_the_expert_scores_no_error_and_a_finite_return(task, expert):
    noisy, clean = (label_test_states(task, expert, noise, 2, seed=0) for noise in (NOISE, None))
    scores = score(task, expert, NOISE, noisy=noisy, clean=clean, rollouts=2, seed=0)
    assert np.isfinite([scores.pop("return_noisy"), scores.pop("return_clean")]).all()
    assert ("gain_error" in scores) == hasattr(task, "true_gain")
    assert max(scores.values()) < 1e-9

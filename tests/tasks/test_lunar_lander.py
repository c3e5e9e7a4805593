from types import SimpleNamespace

import numpy as np
import pytest
from gymnasium.envs.box2d.lunar_lander import LunarLander
from gymnasium.utils.env_checker import check_env

from steadyhand.simulation import lander_geometry as geometry
from steadyhand.tasks.lunar_lander import Lander, make_simulator

OFF = np.array([-1.0, 0.0])


def fly(env, actions):
    """Each step's state, reward and flags, until the episode or the actions end."""
    steps = []
    for action in actions:
        steps.append(env.step(action)[:4])
        if any(steps[-1][2:]):
            break
    return [np.array(column) for column in zip(*steps, strict=True)]


def started_at(state):
    env = Lander()
    env.reset(seed=0)
    env.set_state(state)
    return env


def random_actions(seed, steps=1000):
    return np.random.default_rng(seed).uniform(-1.5, 1.5, (steps, 2))


def test_it_passes_gymnasiums_checker():
    check_env(Lander(), skip_render_check=True)


def test_it_renders_the_body_where_the_geometry_puts_it():
    env = Lander(render_mode="rgb_array")
    env.reset(seed=0)
    env.set_state(state := [0.3, 0.8, 0, 0, 0.7, 0])
    rows, columns = np.nonzero((env.render() == (128, 102, 230)).all(-1))
    drawn = np.column_stack([columns, 400 - rows])
    corners = 30 * (geometry.body_outline(state) * geometry.METRES_PER_UNIT + geometry.ORIGIN)
    np.testing.assert_allclose(drawn.min(0), corners.min(0), atol=3)
    np.testing.assert_allclose(drawn.max(0), corners.max(0), atol=3)


@pytest.mark.parametrize("seed", range(3))
def test_it_flies_as_gymnasiums_lander_without_legs_or_dispersion(seed):
    reference = LunarLander(continuous=True)
    reference.reset(seed=seed)
    for leg in reference.legs:
        reference.world.DestroyBody(leg)
    reference.legs = [SimpleNamespace(ground_contact=False)] * 2
    reference.np_random = SimpleNamespace(uniform=lambda low, high: 0.0)
    env = started_at(reference.step(OFF)[0][:6])

    actions = random_actions(seed, steps=40)
    states, rewards, *_ = fly(env, actions)
    expected_states, expected_rewards, *_ = fly(reference, actions)
    np.testing.assert_allclose(states, expected_states[:, :6], atol=1e-5)
    np.testing.assert_allclose(rewards, expected_rewards, atol=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_a_flight_can_be_resumed_from_its_state(seed):
    env, actions = Lander(), random_actions(seed)
    env.reset(seed=seed)
    states, rewards, *_ = fly(env, actions)
    resumed, resumed_rewards, *_ = fly(started_at(states[20]), actions[21:])
    np.testing.assert_allclose(resumed[:-1], states[21:-1], atol=1e-4)
    np.testing.assert_allclose(resumed_rewards[:-1], rewards[21:-1], atol=1e-2)


def test_rows_in_contact_leave_nothing_behind_in_the_simulator():
    rng = np.random.default_rng(0)
    states = rng.uniform([-1, -0.1, -1, -1, -3, -1], [1, 0.15, 1, 0, 3, 1], (150, 6))
    states = np.repeat(states, 2, axis=0)  # A repeat would find its own contact still there.
    actions = random_actions(0, len(states))
    together = make_simulator()(states, actions)
    alone = [make_simulator()(s[None], a[None])[0] for s, a in zip(states, actions, strict=True)]
    assert (together[:, 3] - states[:, 3] > 0.2).sum() > 50  # Many rows do hit the ground.
    np.testing.assert_array_equal(together, alone)


def test_slow_rows_do_not_put_the_body_to_sleep():
    at_the_top_of_an_arc = np.tile([0, 1, 0.001, 0.2 / 7.5, 0, 0], (50, 1))
    next_states = make_simulator()(at_the_top_of_an_arc, np.tile(OFF, (50, 1)))
    np.testing.assert_allclose(next_states[:, 2], 0.001, rtol=1e-5)


@pytest.mark.parametrize(
    ("state", "reward"),
    [
        ([0, 0, 0, -0.1, 0, 0], 100),
        ([0, 0.1, 0, -1, 0.3, 0], -100),  # One corner strikes, and the rest keeps falling.
        ([0.95, 1, 2, 0, 0, 0], -100),
        ([-0.95, 1, -2, 0, 0, 0], -100),
    ],
)
def test_touching_the_ground_or_leaving_ends_the_episode(state, reward):
    states, rewards, terminated, truncated = fly(started_at(state), [OFF] * 100)
    assert (rewards[-1], terminated[-1], truncated[-1]) == (reward, True, False)
    x, y = geometry.body_outline(states[-1]).T
    clearance = (y - np.interp(x, *geometry.TERRAIN.T)).min()
    assert abs(clearance) < 0.005 or abs(states[-1, 0]) >= 1


def test_hovering_ends_with_a_penalty_after_a_thousand_steps():
    env = started_at(state := [0, 1, 0, 0, 0, 0])
    for step in range(1, 1001):
        state, reward, terminated, truncated, _ = env.step([1.0 if state[3] < 0 else -1.0, 0.0])
        assert (terminated, truncated) == (False, step == 1000)
    assert reward == -100

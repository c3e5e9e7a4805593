"""Whitened cloning and its control, on carts whose experts are known."""

from functools import cache

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.simulation.noise import Noise

GAIN = np.array([-2.585701, -3.443436])
NOISES = {
    "white": {"std": 0.7},
    "MA(5)": {"horizon": 5, "std": 0.7},
    "AR(1)": {"ar": [0.9], "std": 0.7},
}


def linear(states):
    return states @ GAIN[:, None]


def curved(states):
    return np.sin(2 * states[..., :1]) + 2 * np.tanh(linear(states))


def cart(noise, expert, episodes=30, goal=0.0, seed=0):
    """Episodes of unequal length, in which the expert steers to a goal that is not logged."""
    rng, process, logs = np.random.default_rng(seed), Noise.from_config(NOISES[noise]), []
    for length in rng.integers(40, 120, episodes):
        states, actions = [rng.normal(size=2)], process.sample(rng, length, 1)
        target = np.array([goal * rng.normal(), 0])
        for action in actions:
            action += expert(states[-1] - target)
            states.append(states[-1] @ [[1, 0], [0.1, 1]] + action @ [[0.005, 0.1]])
        logs.append((np.array(states[:-1]), actions))
    return sh.Demonstrations.from_episodes(logs)


@cache
def fitted(noise, expert, method="whitened_bc", **options):
    return sh.fit(cart(noise, expert), method, **options)


def error(policy, noise, expert):
    states = cart(noise, expert, seed=1).states
    return np.mean((policy(states) - expert(states)) ** 2)


def gain(policy):
    return (policy(np.eye(2)) - policy(np.zeros(2))).ravel()


@pytest.mark.parametrize("noise", ["MA(5)", "AR(1)"])
def test_it_recovers_a_gain_that_the_control_misses_and_names_the_noise(noise):
    policy = fitted(noise, linear, model="linear")
    np.testing.assert_allclose(gain(policy), GAIN, atol=0.1)
    assert np.abs(gain(fitted(noise, linear, "tuned_bc", model="linear")) - GAIN).max() > 0.5
    assert policy.info["noise"]["model"] == noise
    assert policy.info["noise"]["std"] == pytest.approx([0.7], rel=0.15)


def test_under_white_noise_the_linear_fit_is_least_squares():
    demos = cart("white", linear)
    expected = np.linalg.lstsq(np.c_[demos.states, np.ones(len(demos.states))], demos.actions)[0]
    policy = fitted("white", linear, model="linear")
    np.testing.assert_allclose(gain(policy), expected[:2, 0], atol=1e-4)


@pytest.mark.parametrize("noise", ["MA(5)", "AR(1)"])
def test_it_recovers_a_curved_expert_far_better_than_the_control(noise):
    ours, control = (fitted(noise, curved, method) for method in ("whitened_bc", "tuned_bc"))
    assert ours.info["whitened"] and ours.info["model"] == "mlp"
    assert error(ours, noise, curved) < 0.25 * error(control, noise, curved)


def test_nothing_is_lost_under_white_noise():
    ours, control = (fitted("white", curved, method) for method in ("whitened_bc", "tuned_bc"))
    assert ours.info["noise"]["model"] == "white"
    assert error(ours, "white", curved) < 1.1 * error(control, "white", curved)


def test_networks_give_way_to_a_linear_policy_that_fits_as_well():
    assert fitted("MA(5)", linear).info["model"] == "linear"


def fitted_in_other_units(expert, scales, offsets, **options):
    """A policy fitted to converted columns, as a function in the original units."""
    demos = cart("MA(5)", expert)
    logs = [(s * scales[:2] + offsets[:2], a * scales[2] + offsets[2]) for s, a in demos]
    policy = sh.fit(sh.Demonstrations.from_episodes(logs), **options)
    return lambda states: (policy(states * scales[:2] + offsets[:2]) - offsets[2]) / scales[2]


def test_units_change_nothing():
    # Powers of two round alike. Other factors can tip a close choice of penalty, as a seed can.
    policy = fitted_in_other_units(curved, [2.0**13, 2.0**-10, 2.0**-10], [0, 0, 0])
    states = cart("MA(5)", curved, seed=1).states
    expected = fitted("MA(5)", curved, "whitened_bc")(states)
    np.testing.assert_allclose(policy(states), expected, atol=1e-9)


def test_columns_far_from_zero_do_no_harm():
    units, states = ([1e4, 1e-3, 1e-3], [5e5, 0, -2]), cart("MA(5)", curved, seed=1).states
    expected = fitted("MA(5)", linear, model="linear")(states)
    found = fitted_in_other_units(linear, *units, model="linear")(states)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    control = error(fitted("MA(5)", curved, "tuned_bc"), "MA(5)", curved)
    assert error(fitted_in_other_units(curved, *units), "MA(5)", curved) < 0.25 * control


def test_constant_columns_do_not_disturb_the_others():
    demos = cart("MA(5)", linear)
    padded = (np.c_[each, np.full(len(each), 7.0)] for each in (demos.states, demos.actions))
    episodes = zip(*(np.split(each, demos.starts[1:]) for each in padded), strict=True)
    policy = sh.fit(sh.Demonstrations.from_episodes(episodes), model="linear")
    expected = np.c_[fitted("MA(5)", linear, model="linear")(np.eye(2)), [7, 7]]
    np.testing.assert_allclose(policy(np.c_[np.eye(2), [7, 7]]), expected, atol=1e-3)


def test_a_hidden_goal_is_taken_for_an_offset_and_leaves_the_gain_right():
    policy = sh.fit(cart("MA(5)", linear, goal=1.0), model="linear")
    assert policy.info["chosen"] == "whitened_bc"
    np.testing.assert_allclose(gain(policy), GAIN, atol=0.1)
    assert policy.info["operator"]["offset_std"] == pytest.approx([-GAIN[0]], rel=0.3)


def test_a_gripper_is_cloned_beside_a_corrected_action():
    demos = cart("MA(5)", linear)
    closed = 1.0 * (np.abs(demos.states[:, :1]) < 0.1)
    both = sh.Demonstrations(demos.states, np.c_[closed, demos.actions], demos.lengths)
    gripper, push = sh.fit(both, steps=1500)(demos.states).T
    assert 0 <= gripper.min() < gripper.max() <= 1
    assert np.mean((gripper > 0.5) == closed[:, 0]) > 0.9
    assert np.mean((push - linear(demos.states)[:, 0]) ** 2) < 0.05


@pytest.mark.parametrize("method", ["whitened_bc", "tuned_bc"])
@pytest.mark.parametrize("sharpness", [10, 1e9])
def test_no_action_passes_the_stops(method, sharpness):
    demos = cart("white", linear)
    stopped = np.clip(sharpness * demos.actions, -0.4, 0.4)
    logs = sh.Demonstrations(demos.states, stopped, demos.lengths)
    policy = sh.fit(logs, method, model="linear", action_bounds=(-1, 1))
    assert np.abs(policy(10 * demos.states)).max() == 0.4


def test_without_support_it_returns_the_control_and_says_so():
    demos = cart("MA(5)", linear, episodes=1)
    policy = sh.fit(demos, steps=300)
    control = sh.fit(demos, "tuned_bc", steps=300)
    np.testing.assert_array_equal(policy(demos.states), control(demos.states))
    assert policy.info["chosen"] == "tuned_bc" and not policy.info["whitened"]
    assert "no correction" in policy.info["summary"]
    assert sh.fit(demos, steps=300, cautious=False).info["whitened"]


@pytest.mark.parametrize("option", [{"model": "tree"}, {"hidden": 0}, {"hidden": 2.5}])
def test_a_bad_option_is_refused_by_name(option):
    with pytest.raises(sh.InputError, match=next(iter(option))):
        sh.fit(cart("white", linear, episodes=2), **option)

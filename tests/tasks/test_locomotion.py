"""The walkers' shared engine, against Gymnasium's environment left to run by itself."""

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.tasks import load_task


@pytest.fixture(params=["half_cheetah", "ant"])
def task(request):
    return load_task(request.param)


def test_the_fleet_follows_an_uninterrupted_environment(task):
    env, fleet = task.make_env(), task.make_fleet()
    np.testing.assert_array_equal(fleet.reset([5, 7])[1], env.reset(seed=7)[0])
    for actions in np.random.default_rng(0).uniform(-0.5, 0.5, (15, 2, *env.action_space.shape)):
        states, rewards, _ = fleet.step(np.arange(2), actions)
        state, reward, *_ = env.step(actions[1])
        np.testing.assert_allclose(states[1], state, atol=1e-4)
        assert rewards[1] == pytest.approx(reward, abs=0.05)


def test_pushes_move_the_state_that_is_logged(task):
    env = task.make_env()
    (n,), (m,) = env.observation_space.shape, env.action_space.shape
    still = sh.Policy.linear(np.zeros((m, n)))
    calm, pushed = (
        demonstrate(task, still, Noise.from_config({"horizon": 1, "std": 0.1} | more), 1, seed=0)
        for more in ({}, {"push": [0.0] * (n - 1) + [0.5]})
    )
    moved = pushed.states[0] - calm.states[0]
    assert moved[-1] != 0
    assert not moved[:-1].any()

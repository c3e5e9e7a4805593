import logging

import gymnasium
import numpy as np
import pytest

from steadyhand.simulation import ppo
from steadyhand.simulation.vetting import WeakExpertError

SMALL = {"n_steps": 8, "batch_size": 64, "gamma": 0.0, "policy_kwargs": {"log_std_init": -1.5}}


class Echo(gymnasium.Env):
    """One step, rewarded for repeating a state that is far from unit scale."""

    observation_space = gymnasium.spaces.Box(900.0, 1100.0, (1,))
    action_space = gymnasium.spaces.Box(-1.0, 1.0, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.target = self.np_random.uniform(-1, 1, 1)
        return np.float32(1000 + 100 * self.target), {}

    def step(self, action):
        return np.float32([1000]), -float((action[0] - self.target[0]) ** 2), True, False, {}


def test_it_learns_and_reports_its_progress(caplog):
    with caplog.at_level(logging.INFO, "steadyhand"):
        expert = ppo.train_expert(Echo, 0, steps=4096, min_return=-0.05, **SMALL)
    np.testing.assert_allclose(expert([[950], [1050]]), [[-0.5], [0.5]], atol=0.25)
    curve = expert.info["learning_curve"]
    assert curve["step"] == list(range(256, 4097, 256))
    assert curve["return"][-1] > curve["return"][0]
    assert "step 256 of 4096: return" in caplog.text


def test_the_plain_policy_acts_as_the_model_does():
    model, _ = ppo.learn(Echo, 0, 1024, **SMALL)
    states = np.linspace(0, 2000, 51)[:, None]
    scaled = model.get_vec_normalize_env().normalize_obs(states)
    expected = model.predict(scaled, deterministic=True)[0]
    np.testing.assert_allclose(ppo.as_policy(model)(states), expected, atol=1e-5)


def test_a_weak_expert_is_refused():
    with pytest.raises(WeakExpertError, match=r"weak: .* -0\.\d .* below min_return -0\.01"):
        ppo.train_expert(Echo, 0, steps=1, min_return=-0.01, **SMALL)

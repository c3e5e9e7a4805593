from dataclasses import replace

import numpy as np
import pytest

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.held_out import label_test_states
from steadyhand.simulation.metrics import action_errors, gain_error
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.scores import score
from steadyhand.tasks import lqg

EXPERT, NOISE = lqg.make_expert(0), Noise(ma=(1.0, 1.0))


def test_action_errors_by_hand():
    test = Demonstrations.from_episodes([([0, 0], [[3, 0], [0, 4]]), ([0], [[5, 12]])])
    errors = action_errors(Policy.linear([[0], [0]]), test)
    assert errors == pytest.approx({"mse": (25 + 169) / 6, "episode_norm": (5 + 13) / 2})


def test_gain_error_ignores_the_intercept_and_declines_a_nonlinear_policy():
    policy = Policy.linear([[4.0, 6.0]], intercept=7.0)
    assert gain_error(policy, np.array([[1.0, 2.0]])) == pytest.approx(5.0)
    assert gain_error(replace(policy, high=20.0), np.array([[1.0, 2.0]])) is None


def test_noisy_test_states_carry_noise_free_labels():
    noisy = label_test_states(lqg, EXPERT, NOISE, 3, seed=0)
    clean = label_test_states(lqg, EXPERT, None, 3, seed=0)
    np.testing.assert_allclose(noisy.actions, noisy.states @ lqg.true_gain().T, atol=1e-12)
    late = noisy.rows_with_history(150)
    assert clean.states[late].std() < 1e-4 < 0.1 < noisy.states[late].std()


def test_each_metric_is_measured_on_its_own_states():
    noisy, clean = (label_test_states(lqg, EXPERT, noise, 5, seed=0) for noise in (NOISE, None))
    ours, experts = (
        score(lqg, policy, NOISE, noisy=noisy, clean=clean, rollouts=20, seed=0)
        for policy in (Policy.linear(lqg.true_gain() + np.array([0, 2])), EXPERT)
    )
    assert len(ours) == 7
    assert ours["gain_error"] == pytest.approx(2)
    for name, test in (("noisy", noisy), ("clean", clean)):
        errors = 2 * test.states[:, 1].reshape(5, 200)
        assert ours[f"mse_{name}"] == pytest.approx((errors**2).mean())
        assert ours[f"episode_norm_{name}"] == pytest.approx(np.linalg.norm(errors, axis=1).mean())
    assert ours["return_noisy"] < ours["return_clean"] < experts["return_clean"]

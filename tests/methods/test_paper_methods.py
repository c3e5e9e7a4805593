"""BC, DoubIL and ResiduIL against answers known from theory."""

import logging
from functools import cache

import numpy as np
import pytest
import torch

import steadyhand as sh
from steadyhand.methods.doubil import double_sample_loss
from steadyhand.training.loss import Loss

METHODS = ("bc", "doubil", "residuil")
RICCATI_GAIN = [-2.585701, -3.443436]
CLONING_LIMITS = {1: [-2.370, -1.786], 5: [-1.583, -0.584]}


def brick(states, actions):
    return states @ [[1.0, 0.0], [0.1, 1.0]] + actions @ [[0.005, 0.1]]


@cache
def confounded(horizon, episodes=200, steps=200):
    """Stationary episodes of the brick, under a moving sum of `horizon + 1` draws."""
    settling = 100
    draws = np.random.default_rng(horizon).normal(size=(settling + steps, episodes, 1))
    states, actions = [np.zeros((episodes, 2))], []
    for t in range(len(draws)):
        noise = draws[max(0, t - horizon) : t + 1].sum(0)
        actions.append(states[-1] @ np.c_[RICCATI_GAIN] + noise)
        states.append(brick(states[-1], actions[-1]))
    kept = np.stack(states[settling:], 1), np.stack(actions[settling:], 1)
    return sh.Demonstrations.from_episodes(zip(*kept, strict=True))


def small():
    return confounded(1, episodes=10, steps=50)


def gain(policy):
    return (policy(np.eye(2)) - policy(np.zeros(2))).ravel()


@pytest.mark.parametrize("horizon", [1, 5])
def test_linear_cloning_reaches_its_biased_limit(horizon):
    policy = sh.fit(confounded(horizon), "bc", model="linear")
    np.testing.assert_allclose(gain(policy), CLONING_LIMITS[horizon], atol=0.12)


@pytest.mark.parametrize("horizon", [1, 5])
@pytest.mark.parametrize("method", ["doubil", "residuil"])
def test_linear_instrument_methods_recover_the_true_gain(method, horizon):
    policy = sh.fit(confounded(horizon), method, model="linear", horizon=horizon, simulator=brick)
    np.testing.assert_allclose(gain(policy), RICCATI_GAIN, atol=0.25)


@pytest.mark.parametrize("steps", [None, 12_000])
def test_linear_residuil_settles_on_the_instrument_estimate(steps):
    demos = confounded(5, episodes=20)
    rows, inputs = demos.rows_with_history(5), np.c_[demos.states, np.ones(len(demos.states))]
    instruments = inputs[rows - 5].T
    exact = np.linalg.solve(instruments @ inputs[rows], instruments @ demos.actions[rows, 0])
    policy = sh.fit(demos, "residuil", model="linear", horizon=5, steps=steps)
    np.testing.assert_allclose(gain(policy), exact[:2], atol=0.08)


def test_doubils_gradient_is_unbiased_where_one_set_of_samples_is_not():
    # π(s) = w·s with s ~ N(mean, spread²): half the squared mean residual has this slope in w.
    w, mean, spread, action = 1.5, 0.5, 2.0, 2.0
    exact = -(action - w * mean) * mean
    first, second = np.random.default_rng(0).normal(mean, spread, (2, 1, 8, 100_000, 1))

    def slope(first, second):
        _, slopes = Loss(double_sample_loss)(
            w * second, w * first, np.full((1, 100_000, 1), action)
        )
        return (slopes * second).sum()

    assert slope(first, second) == pytest.approx(exact, abs=0.02)
    assert slope(second, second) == pytest.approx(exact + w * spread**2 / 8, abs=0.02)


def test_doubil_redraws_from_earlier_states_of_the_same_episode():
    numbered = [
        (np.c_[np.full(length, k), np.arange(length)], np.zeros(length))
        for k, length in enumerate([4, 1, 3])
    ]
    starts = []

    def simulator(states, actions):
        starts.append(states.tolist())
        return states

    sh.fit(
        sh.Demonstrations.from_episodes(numbered), "doubil", horizon=2, simulator=simulator, steps=1
    )
    assert starts == [[[0, 0], [0, 1], [2, 0]]] * 16 * 2


@pytest.mark.parametrize("method", ["doubil", "residuil"])
def test_short_episodes_are_counted_and_lend_no_lagged_pair(method, caplog):
    def fit(*extra):
        demos = sh.Demonstrations.from_episodes([*extra, *small()])
        return sh.fit(demos, method, horizon=3, simulator=brick, steps=10)

    stray = np.full((2, 2), 50.0), np.full(2, -50.0)
    with caplog.at_level(logging.WARNING):
        with_strays = fit(stray, stray)
    assert "2 of 12 episodes are too short for a lag of 3" in caplog.text
    np.testing.assert_array_equal(gain(with_strays), gain(fit()))


@pytest.mark.parametrize("options", [{"standardise": True}, {"model": "linear"}])
@pytest.mark.parametrize("method", METHODS)
def test_a_standardised_fit_follows_the_units(method, options):
    rescaled = sh.Demonstrations.from_episodes((1024 * s + 64, 128 * a) for s, a in small())

    def rescaled_brick(states, actions):
        return 1024 * brick((states - 64) / 1024, actions / 128) + 64

    plain = sh.fit(small(), method, simulator=brick, steps=30, **options)
    scaled = sh.fit(rescaled, method, simulator=rescaled_brick, steps=30, **options)
    np.testing.assert_allclose(scaled(rescaled.states) / 128, plain(small().states), atol=2e-3)


def test_linear_fit_ignores_constant_and_repeated_columns():
    padded = sh.Demonstrations.from_episodes(
        (np.c_[s, s[:, 0], 0 * a + 0.1], a) for s, a in small()
    )
    inputs = np.c_[small().states, np.ones(500)]
    exact = inputs @ np.linalg.lstsq(inputs, small().actions)[0]
    np.testing.assert_allclose(
        sh.fit(padded, "bc", model="linear")(padded.states), exact, atol=0.05
    )


def test_the_clamp_acts_during_training_even_far_from_zero():
    # Only a line trained through the clamp can match a saturated ramp.
    states = np.linspace(-3, 3, 400)[:, None]
    demos = sh.Demonstrations.from_episodes([(states, np.clip(15 + 4 * states, 10, 20))])
    policy = sh.fit(demos, "bc", model="linear", action_bounds=(10, 20))
    np.testing.assert_allclose(policy(states), demos.actions, atol=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_divergence_is_an_error(method):
    with pytest.raises(sh.InputError, match="diverged by step"):
        sh.fit(small(), method, simulator=brick, steps=50, learning_rate=1e20)


def test_training_works_where_the_caller_has_switched_gradients_off():
    with torch.inference_mode():
        inside = sh.fit(small(), "bc", steps=5)
    np.testing.assert_array_equal(gain(inside), gain(sh.fit(small(), "bc", steps=5)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "forest"}, "model must be"),
        ({"hidden": 0}, "hidden must be"),
        ({"learning_rate": "1e-3"}, "learning_rate must be"),
        ({"standardise": "no"}, "standardise must be"),
        ({"shared_noise": "no"}, "shared_noise must be"),
        ({"noise_scale": -1}, "noise_scale must be"),
        ({"horizon": 50}, "at least 51 rows"),
        ({"simulator": "lander"}, "simulator must be a function"),
        ({"simulator": lambda states, actions: actions}, "returned shape"),
        ({"simulator": lambda states, actions: states * np.nan}, "not finite"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(sh.InputError, match=message):
        sh.fit(small(), "doubil", **{"simulator": brick, "steps": 1, **options})

"""What every file in methods/ must do. A new method is tested here with no edit."""

import inspect
import json
from functools import cache
from importlib import import_module

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.fitting import SHARED_OPTIONS, method_names

GAIN = np.array([[-0.5, 0.3, 0.0], [0.2, -0.4, 0.6]])
PUSH = np.array([[0.3, 0.0, 0.2], [0.0, 0.3, -0.2]])
PROBES = np.random.default_rng(0).normal(size=(200, 3))
FEW_STEPS = 20


def simulator(states, actions):
    return 0.95 * states + actions @ PUSH


def episodes(seed, lengths=(20, 25, 30) * 4):
    generator = np.random.default_rng(seed)
    for length in lengths:
        states, actions = [generator.normal(size=3)], []
        for _ in range(length):
            actions.append(GAIN @ states[-1] + 0.03 * generator.normal(size=2))
            states.append(simulator(states[-1], actions[-1]) + 0.5 * generator.normal(size=3))
        yield np.array(states[:-1]), np.array(actions)


def demonstrations(seed, **options):
    return sh.Demonstrations.from_episodes(episodes(seed, **options), "xyz", "uv")


def options_of(method):
    signature = inspect.signature(import_module(f"steadyhand.methods.{method}").fit)
    return [each for each in signature.parameters.values() if each.kind is each.KEYWORD_ONLY]


def fit(method, demos, seed=0, **options):
    return sh.fit(demos, method, seed, **{"simulator": simulator, "steps": FEW_STEPS, **options})


@cache
def fitted(method):
    return fit(method, demonstrations(0))


@pytest.fixture(params=method_names())
def method(request):
    for option in options_of(request.param):
        if option.default is option.empty and option.name not in SHARED_OPTIONS:
            pytest.skip(f"{request.param} needs {option.name}, which these tests cannot supply")
    return request.param


def test_it_documents_itself_and_types_its_options(method):
    assert import_module(f"steadyhand.methods.{method}").__doc__
    assert all(option.annotation is not option.empty for option in options_of(method))


def test_it_maps_any_batch_of_states_to_actions(method):
    policy = fitted(method)
    assert policy(PROBES).shape == (200, 2)
    np.testing.assert_allclose(policy(PROBES[0]), policy(PROBES)[0], atol=1e-5)
    assert (policy.state_names, policy.action_names) == (("x", "y", "z"), ("u", "v"))


def test_it_learns_most_of_a_simple_policy(method):
    policy = fit(method, demonstrations(0), steps=600)
    states = demonstrations(1).states
    wanted = states @ GAIN.T
    assert np.mean((policy(states) - wanted) ** 2) < 0.5 * wanted.var()


def test_side_by_side_equals_alone(method):
    datasets = [demonstrations(1, lengths=(15,) * 9), demonstrations(0)]
    stacked = sh.fit_many(datasets, method, [7, 0], simulator=simulator, steps=FEW_STEPS)
    np.testing.assert_array_equal(stacked[1](PROBES), fitted(method)(PROBES))
    assert not np.array_equal(stacked[0](PROBES), stacked[1](PROBES))


def test_it_changes_neither_the_data_nor_the_global_generator(method):
    demos = demonstrations(0)
    before = repr(np.random.get_state())  # noqa: NPY002
    fit(method, demos)
    assert repr(np.random.get_state()) == before  # noqa: NPY002
    np.testing.assert_array_equal(demos.states, demonstrations(0).states)
    np.testing.assert_array_equal(demos.actions, demonstrations(0).actions)


def test_it_keeps_within_action_bounds(method):
    low, high = np.array([-0.2, -0.1]), np.array([0.1, 0.3])
    actions = fit(method, demonstrations(0), action_bounds=(low, high))(1000 * PROBES)
    assert ((low <= actions) & (actions <= high)).all()


def test_a_saved_policy_acts_and_reports_the_same(method, tmp_path):
    policy = fitted(method)
    policy.save(tmp_path / "policy.safetensors")
    loaded = sh.load_policy(tmp_path / "policy.safetensors")
    np.testing.assert_array_equal(loaded(PROBES), policy(PROBES))
    assert loaded.info == json.loads(json.dumps(policy.info, allow_nan=False))


def test_constant_columns_give_finite_actions(method):
    demos = demonstrations(0)
    demos.states[:, 1], demos.actions[:, 0] = 0.1, 0.3
    assert np.isfinite(fit(method, demos)(PROBES)).all()


def test_episodes_shorter_than_the_lag_do_not_stop_it(method):
    demos = demonstrations(0, lengths=(1, 2, *[25] * 10))
    assert np.isfinite(fit(method, demos, horizon=2)(PROBES)).all()

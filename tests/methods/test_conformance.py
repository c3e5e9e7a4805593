"""What every file in methods/ must do. A new method is tested here with no edit."""

import json
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.fitting import DEFAULT_METHOD, SHARED_OPTIONS, method_names
from steadyhand.plugins import parameters_of

GAIN = np.array([[-0.5, 0.3, 0.0], [0.2, -0.4, 0.6]])
PUSH = np.array([[0.3, 0.0, 0.2], [0.0, 0.3, -0.2]])
PROBES = np.random.default_rng(0).normal(size=(200, 3))
FEW_STEPS = 20


def simulator(states, actions):
    return 0.95 * states + actions @ PUSH


def plain_expert(states):
    return states @ GAIN.T


def episodes(seed, lengths=(20, 25, 30) * 4, expert=plain_expert, wobble=(0.03,), jolt=0.5):
    """`wobble` holds the weights of the noise's moving average."""
    generator = np.random.default_rng(seed)
    for length in lengths:
        states, actions = [generator.normal(size=3)], []
        draws = np.zeros((len(wobble), 2))
        for _ in range(length):
            draws = np.vstack([generator.normal(size=2), draws[:-1]])
            actions.append(expert(states[-1]) + np.dot(wobble, draws))
            states.append(simulator(states[-1], actions[-1]) + jolt * generator.normal(size=3))
        yield np.array(states[:-1]), np.array(actions)


def demonstrations(seed, *arguments, **options):
    return sh.Demonstrations.from_episodes(episodes(seed, *arguments, **options), "xyz", "uv")


def options_of(method):
    options = list(parameters_of(import_module(f"steadyhand.methods.{method}").fit).values())[2:]
    return [each for each in options if each.kind is not each.VAR_KEYWORD]


def takes(method, option):
    return option in (each.name for each in options_of(method))


def linear(method):
    return {"model": "linear"} if takes(method, "model") else {}


def act(policy, states=PROBES):
    return policy.controller()(states)


def error(policy, demos, expert):
    """Where the policy is asked: the later actions of a chunk cannot see their states."""
    asked = demos.step_of_row % policy.chunk == 0
    return np.mean((policy.along(demos) - expert(demos.states))[asked] ** 2)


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
    assert act(policy).shape == (200, 2)
    np.testing.assert_allclose(act(policy, PROBES[0]), act(policy)[0], atol=1e-5)
    assert (policy.state_names, policy.action_names) == (("x", "y", "z"), ("u", "v"))


def test_it_learns_most_of_a_simple_policy(method):
    policy = fit(method, demonstrations(0), steps=600)
    test = demonstrations(1)
    assert error(policy, test, plain_expert) < 0.5 * test.actions.var()


def test_it_sees_through_confounding_if_it_claims_to_and_does_no_harm_if_not(method):
    """The default method makes that claim, and so does any that asks for the noise's horizon."""
    demos = demonstrations(0, lengths=(40,) * 300, wobble=(0.5, 0.4), jolt=0.05)
    cloned = sh.Policy.linear(np.linalg.lstsq(demos.states, demos.actions)[0].T)
    bias = error(cloned, demos, plain_expert)
    assert bias > 0.1 * plain_expert(demos.states).var()
    policy = fit(method, demos, steps=1500, horizon=1, **linear(method))
    claims = method == DEFAULT_METHOD or takes(method, "horizon")
    # A policy with memory can read the last noise off its states, and copy all of it.
    harmless = (
        3 * bias if policy.history == 1 else np.var(demos.actions - plain_expert(demos.states))
    )
    assert error(policy, demos, plain_expert) < (0.2 * bias if claims else harmless)


def test_side_by_side_equals_alone(method):
    datasets = [demonstrations(1, lengths=(15,) * 9), demonstrations(0)]
    stacked = sh.fit_many(datasets, method, [7, 0], simulator=simulator, steps=FEW_STEPS)
    np.testing.assert_array_equal(act(stacked[1]), act(fitted(method)))
    assert not np.array_equal(act(stacked[0]), act(stacked[1]))


def test_it_changes_neither_the_data_nor_the_global_generator(method):
    demos = demonstrations(0)
    before = repr(np.random.get_state())  # noqa: NPY002
    fit(method, demos)
    assert repr(np.random.get_state()) == before  # noqa: NPY002
    np.testing.assert_array_equal(demos.states, demonstrations(0).states)
    np.testing.assert_array_equal(demos.actions, demonstrations(0).actions)


def test_if_it_takes_bounds_it_does_better_than_clipping_afterwards(method):
    if not takes(method, "action_bounds"):
        pytest.skip(f"{method} leaves the bounds to `fit`")

    def expert(states):
        return plain_expert(states).clip(-0.4, 0.4)

    demos, options = demonstrations(0, (30,) * 40, expert), {"steps": 1500, **linear(method)}
    told = fit(method, demos, action_bounds=(-0.4, 0.4), **options)
    clipped = replace(fit(method, demos, **options), low=-0.4, high=0.4)
    assert error(told, demos, expert) < 0.9 * error(clipped, demos, expert)


def test_a_saved_policy_acts_and_reports_the_same(method, tmp_path):
    policy = fitted(method)
    policy.save(tmp_path / "policy.safetensors")
    loaded = sh.load_policy(tmp_path / "policy.safetensors")
    np.testing.assert_array_equal(act(loaded), act(policy))
    assert loaded.info == json.loads(json.dumps(policy.info, allow_nan=False))


def test_constant_columns_give_finite_actions(method):
    demos = demonstrations(0)
    demos.states[:, 1], demos.actions[:, 0] = 0.1, 0.3
    assert np.isfinite(act(fit(method, demos))).all()


def test_episodes_shorter_than_the_lag_do_not_stop_it(method):
    demos = demonstrations(0, lengths=(1, 2, *[25] * 10))
    assert np.isfinite(act(fit(method, demos, horizon=2))).all()

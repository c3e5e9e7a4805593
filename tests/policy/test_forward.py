import tracemalloc

import numpy as np
import pytest

from steadyhand import InputError, Policy


def by_definition(policy, state):
    scaled = (state - policy.state_offset) / policy.state_scale
    activate = {
        "relu": lambda units: units * (units > 0),
        "tanh": np.tanh,
        "hardmax": lambda units: np.eye(len(units))[units.argmax()],
    }[policy.activation]
    actions = []
    for member in range(len(policy.weights[0])):
        units = scaled
        for layer, (weight, bias) in enumerate(zip(policy.weights, policy.biases, strict=True)):
            units = (activate(units) if layer else units) @ weight[member] + bias[member]
        if policy.skip is not None:
            units = units + scaled @ policy.skip[member]
        action = policy.action_offset + policy.action_scale * units
        actions.append(np.clip(action, policy.low, policy.high))
    return np.mean(actions, axis=0)


def test_one_state_and_batches_follow_the_definition(policy):
    states = np.random.default_rng(1).normal(size=(4, 5, 3))
    expected = np.array([[by_definition(policy, state) for state in row] for row in states])
    np.testing.assert_allclose(policy(states), expected, atol=1e-12)
    np.testing.assert_allclose(policy(states[0, 0].tolist()), expected[0, 0], atol=1e-12)
    assert policy(states[0, 0]).shape == (2,)
    assert policy(np.empty((0, 3))).shape == (0, 2)


def test_a_long_batch_needs_little_more_memory_than_its_result(policy):
    states = np.random.default_rng(1).normal(size=(100_001, 3))
    tracemalloc.start()
    actions = policy(states)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < actions.nbytes + 2e6
    expected = [by_definition(policy, state) for state in states[::5000]]
    np.testing.assert_allclose(actions[::5000], expected, atol=1e-12)


def test_the_mean_of_saturated_members_stays_within_the_bounds():
    ensemble = Policy((np.ones((3, 1, 1)),), (np.zeros((3, 1)),), high=0.1)
    assert ensemble([5.0]) == 0.1  # (0.1 + 0.1 + 0.1) / 3 is larger.


def test_a_state_far_from_zero_keeps_its_digits():
    policy = Policy.linear([[1.0]], state_offset=2.0**40, state_scale=0.003)
    assert policy([2.0**40 + 0.75]) == pytest.approx(250, rel=1e-12)


def test_the_wrong_number_of_columns_is_refused(policy):
    with pytest.raises(InputError, match="takes 3 state columns"):
        policy(np.zeros((3, 4)))

import math
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from steadyhand import Demonstrations, InputError, Policy, load_policy
from steadyhand.inputs import network_inputs
from steadyhand.onnx_export import export_onnx
from steadyhand.simulation.lockstep import run_episodes

KINDS = {
    "history": {"history": 3},
    "chunk": {"chunk": 4},
    "angles": {"angles": (2, 0)},
    "final tanh": {"final_tanh": True},
    "all": {"history": 2, "chunk": 3, "angles": (1,), "periods": (360.0,), "final_tanh": True},
}


@pytest.fixture(params=KINDS)
def policy(request):
    fields, rng = KINDS[request.param], np.random.default_rng(0)
    inputs = fields.get("history", 1) * (3 + len(fields.get("angles", ())))
    outputs = fields.get("chunk", 1) * 2
    return Policy(
        (rng.normal(size=(2, inputs, 5)), rng.normal(size=(2, 5, outputs)) / 5),
        (rng.normal(size=(2, 5)), rng.normal(size=(2, outputs))),
        skip=rng.normal(size=(2, inputs, outputs)) / 5,
        state_offset=rng.normal(size=inputs),
        state_scale=rng.uniform(1, 2, inputs),
        action_offset=rng.normal(size=outputs),
        action_scale=rng.uniform(1, 2, outputs),
        low=np.array([-1.5, -np.inf]),
        high=2.0,
        **fields,
    )


def inputs_by_definition(policy, states, step):
    inputs = []
    for earlier in range(step - policy.history + 1, step + 1):
        state = list(states[max(earlier, 0)])
        for place, column in enumerate(policy.angles):
            angle = math.radians(state[column]) if policy.periods else state[column]
            state[column] = math.sin(angle)
            state.insert(3 + place, math.cos(angle))
        inputs += state
    return np.array(inputs)


def by_definition(policy, states):
    actions = []
    for step in range(0, len(states), policy.chunk):
        z = (inputs_by_definition(policy, states, step) - policy.state_offset) / policy.state_scale
        hidden = np.maximum(z @ policy.weights[0] + policy.biases[0], 0)
        units = np.einsum("kh,kho->ko", hidden, policy.weights[1]) + policy.biases[1]
        units += z @ policy.skip
        units = np.tanh(units) if policy.final_tanh else units
        plans = (policy.action_offset + policy.action_scale * units).reshape(2, -1, 2)
        actions += list(plans.clip(policy.low, policy.high).mean(0))
    return np.array(actions[: len(states)])


def test_the_controller_follows_the_definition_also_after_saving(policy, tmp_path):
    states = np.random.default_rng(1).normal(size=(10, 3))
    policy.save(tmp_path / "policy")
    for each in (policy, load_policy(tmp_path / "policy")):
        act, buffer, actions = each.controller(), np.empty(3), []
        for buffer[:] in states:  # A robot's driver often refills one array.
            actions.append(act(buffer))
        np.testing.assert_allclose(actions, by_definition(policy, states), atol=1e-12)


def test_logs_restart_the_controller_at_borders_gaps_and_unobserved_rows(policy):
    states = np.random.default_rng(1).normal(size=(20, 3))
    ticks = np.r_[0:5, 7:11, 0:11]
    demos = Demonstrations(states, np.zeros(20), [9, 11], ticks=ticks, observed=np.r_[:20] != 13)
    runs = np.split(states, [5, 9, 13, 14])
    expected = np.vstack([by_definition(policy, run) for run in runs])
    np.testing.assert_allclose(policy.along(demos), expected, atol=1e-12)
    inputs = [inputs_by_definition(policy, run, step) for run in runs for step in range(len(run))]
    found = network_inputs(demos, policy.history, policy.angles, policy.periods)
    np.testing.assert_allclose(found, inputs, atol=1e-12)


def test_episodes_that_end_early_leave_the_others_memory_alone(policy):
    class Countdown:
        def reset(self, seeds):
            self.left, self.rng = np.array(seeds), np.random.default_rng(2)
            return self.rng.normal(size=(len(seeds), 3))

        def step(self, running, actions):
            self.left -= 1
            return self.rng.normal(size=(len(running), 3)), 0.0, self.left[running] == 0

    episodes = run_episodes(Countdown(), policy, [5, 2, 9, 7], steps=20).episodes
    assert episodes.lengths.tolist() == [5, 2, 9, 7]
    for states, actions in episodes:
        np.testing.assert_allclose(actions, by_definition(policy, states), atol=1e-12)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_onnx_gives_the_controllers_plan(policy, dtype, tmp_path):
    export_onnx(policy, tmp_path / "policy.onnx", dtype)
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    step = policy.history * policy.chunk
    episodes = np.random.default_rng(1).normal(size=(4, 2 * step, 3)).astype(dtype)
    windows = episodes[:, step - policy.history + 1 : step + 1].squeeze()
    plans = [by_definition(policy, states)[step : step + policy.chunk] for states in episodes]
    [actions] = session.run(["actions"], {"states": windows})
    np.testing.assert_allclose(actions, np.squeeze(plans), atol=1e-5)


def test_the_skip_path_can_hold_each_action_of_a_chunk_at_the_current_position():
    skip = np.array([[[0.0, 0, 0], [1, 1, 1]]])
    still = Policy.linear(np.zeros((3, 2)), [0.1, 0.2, 0.3], history=2, chunk=3)
    act = replace(still, skip=skip).controller()
    assert [act([x])[0] for x in (5, 6, 7, 8)] == pytest.approx([5.1, 5.2, 5.3, 8.1])


def test_misuse_of_memory_is_named():
    policy = Policy.linear([[1.0, 1.0]], history=2)
    with pytest.raises(InputError, match=r"policy\.controller\(\)"):
        policy([1.0])
    act = policy.controller()
    act(np.zeros((3, 1)))
    with pytest.raises(InputError, match="keep"):
        act(np.zeros((1, 1)))

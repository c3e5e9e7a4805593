"""A policy fitted to wrapped angles must be right on wrapped angles."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

from steadyhand import Demonstrations, InputError, Policy, fit, fit_many, load_policy
from steadyhand.audit.checks import audit
from steadyhand.audit.policies import options_for
from steadyhand.onnx_export import export_onnx

TURN = 2 * np.pi


def signed(angles):
    return np.angle(np.exp(1j * angles))


def spin(action_of, wrapped_action=False):
    """A wheel that goes round and round."""
    rng = np.random.default_rng(0)
    angle, rows = rng.uniform(-np.pi, np.pi, (20, 1)), []
    for _ in range(100):
        speed = action_of(angle) + rng.normal(0, 0.05, angle.shape)
        rows.append(np.hstack([signed(angle), signed(angle + speed) if wrapped_action else speed]))
        angle = angle + speed
    return Demonstrations.from_episodes((each[:, 0], each[:, 1]) for each in np.stack(rows, axis=1))


def assert_travels(policy, states, tmp_path):
    """The same from a file, from ONNX, and one state at a time."""
    policy.save(tmp_path / "policy.safetensors")
    loaded = load_policy(tmp_path / "policy.safetensors")
    dtype = export_onnx(loaded, tmp_path / "policy.onnx")
    model = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    assert np.allclose(
        model.run(None, {"states": states.astype(dtype)})[0], policy(states), atol=1e-3
    )
    assert np.allclose([loaded.controller()(state) for state in states], policy(states))


@pytest.mark.parametrize(("period", "low"), [(TURN, -np.pi), (TURN, 0), (360, -180), (360, 0)])
def test_a_linear_policy_is_right_across_the_wrap(crane, period, low, tmp_path):
    clean, scale = crane.record(memory=0), 0.7 * period / TURN

    def logged(table):
        return np.column_stack([table[:, 0], (scale * table[:, 1]) % period + low])

    demos = replace(clean, states=logged(clean.states), actions=logged(clean.actions))
    assert audit(demos).angles == (1,) and audit(demos).demos is demos
    policy = fit(demos, "two_stage", action_bounds=([-9, low], [9, low + period]))
    probes = np.column_stack([np.zeros(20), np.linspace(-2, 2, 20)])
    expected = logged(fit(clean, "two_stage")(probes))
    assert np.allclose(policy(logged(probes)), expected, atol=1e-6)
    assert "angle wraps in y and v" in policy.info["summary"]
    assert_travels(policy, logged(probes), tmp_path)


@pytest.mark.parametrize("wrapped_action", [False, True])
def test_an_angle_that_goes_all_the_way_round(wrapped_action, tmp_path):
    def speed(angle):
        return 0.3 + 0.2 * np.cos(angle)

    policy = fit(spin(speed, wrapped_action), "two_stage")
    probes = np.linspace(-3.14, 3.14, 30)[:, None]
    expected = signed(speed(probes) + wrapped_action * probes)
    assert np.abs(policy(probes) - expected).max() < 0.01
    assert_travels(policy, probes, tmp_path)


def test_an_action_that_points_anywhere_is_refused():
    demos = spin(lambda angle: 0.3)
    with pytest.raises(InputError, match="sine and cosine"):
        fit(replace(demos, states=demos.actions, actions=demos.states), "two_stage")


def test_a_glitch_does_not_hide_an_angle():
    demos = spin(lambda angle: 0.3)
    demos.states[555] = 999
    result = audit(demos)
    assert result.angles == (0,) and np.flatnonzero(result.demos.history < 0).tolist() == [555]


def test_logs_with_and_without_wraps_are_fitted_side_by_side():
    logs = [spin(lambda angle: 0.3), spin(lambda angle: -0.5 * angle)]
    for together, demos in zip(fit_many(logs, "two_stage"), logs, strict=True):
        assert np.array_equal(together.along(demos), fit(demos, "two_stage").along(demos))


def test_a_simulator_still_meets_logged_values():
    result = audit(spin(lambda angle: 0.3, wrapped_action=True))
    plain, rows = result.unwrapped(), result.demos.rows_with_history(1)
    simulator = options_for(result.wraps, {"simulator": lambda _, target: target})["simulator"]
    assert np.allclose(
        simulator(plain.states[rows - 1], plain.actions[rows - 1]), plain.states[rows]
    )


def test_a_policy_with_memory_wraps_each_action():
    policy = replace(Policy.linear([[0.0], [0.0]], [1, 2]), chunk=2, action_wraps=((0, 0, 4, 0),))
    demos, act = Demonstrations([1.0, 3.0], [0.0, 0.0], [2]), policy.controller()
    assert policy.along(demos).tolist() == [act(x).tolist() for x in demos.states] == [[2], [1]]


def test_a_wrap_outside_the_policy_is_refused():
    with pytest.raises(InputError, match="wraps"):
        Policy.linear([[1.0]], state_wraps=((1, 0, TURN),))([0.0])

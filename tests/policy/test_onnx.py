import json

import numpy as np
import onnxruntime
import pytest

from steadyhand import Demonstrations, fit
from steadyhand.onnx_export import export_onnx


@pytest.mark.parametrize("rows", [1, 3, 200])
def test_onnxruntime_gives_the_policys_actions(policy, rows, tmp_path):
    export_onnx(policy, tmp_path / "policy.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "policy.onnx")
    states = np.random.default_rng(0).normal(size=(rows, 3)).astype(np.float32)
    [actions] = session.run(["actions"], {"states": states})
    assert actions.shape == (rows, 2)
    np.testing.assert_allclose(actions, policy(states), rtol=1e-4, atol=1e-4)
    names = json.loads(session.get_modelmeta().custom_metadata_map["state_names"])
    assert tuple(names) == policy.state_names


def run(path, states):
    session = onnxruntime.InferenceSession(path)
    dtype = {"tensor(float)": np.float32, "tensor(double)": np.float64}[
        session.get_inputs()[0].type
    ]
    return session.run(["actions"], {"states": states.astype(dtype)})[0]


def test_every_kind_of_policy_exports_in_float64(policy, tmp_path):
    export_onnx(policy, tmp_path / "policy.onnx", "float64")
    states = np.random.default_rng(0).normal(size=(50, 3))
    np.testing.assert_allclose(run(tmp_path / "policy.onnx", states), policy(states), atol=1e-12)


@pytest.mark.parametrize("method", ["two_stage", "bc"])
@pytest.mark.parametrize(
    ("origin", "unit", "action_origin", "dtype"),
    [
        (0.0, 1.0, 0.0, "float32"),
        (20.0, 1.0, 1500.0, "float32"),
        (5_412_345.6, 1.0, 0.0, "float64"),
        (47.3769, 1e-5, 0.0, "float64"),
        (0.0, 1.0, 5_412_345.6, "float64"),
    ],
    ids=["near zero", "pulse widths", "metres on a map", "latitude", "waypoints"],
)
def test_states_and_actions_far_from_zero_keep_their_digits(
    method, origin, unit, action_origin, dtype, tmp_path
):
    local = np.random.default_rng(0).normal(size=(300, 2)).cumsum(0) / 10
    actions = np.c_[action_origin + local @ [-0.5, 0.2], np.full(300, 0.3)]
    states = np.c_[origin + unit * local, np.full(300, 9999.1)]
    policy = fit(Demonstrations(states, actions, [300]), method, model="linear", steps=100)
    assert export_onnx(policy, tmp_path / "policy.onnx") == dtype
    error = run(tmp_path / "policy.onnx", states) - policy(states)
    assert np.abs(error).max() < 1e-3 * actions[:, 0].std()

    if not action_origin:  # Held to float32, the model adds nothing to its inputs' rounding.
        export_onnx(policy, tmp_path / "policy.onnx", "float32")
        rounded = states.astype(np.float32)
        np.testing.assert_allclose(
            run(tmp_path / "policy.onnx", states), policy(rounded), atol=1e-5
        )

import json

import numpy as np
import onnxruntime
import pytest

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

import numpy as np
import onnxruntime
import pytest

import steadyhand as sh
from steadyhand.cli import main

STATES, PROBES = np.random.default_rng(0).normal(size=(2, 1500, 2))


def buttons(states):
    """Codes whose order means nothing: 3 lies between 0 and 1."""
    engine = np.array([0, 3, 1])[np.digitize(states[:, 0], [-0.5, 0.5])]
    return np.c_[engine, np.sign(states[:, 1])]


def logs(actions):
    return sh.Demonstrations(STATES, actions, [50] * 30)


@pytest.mark.parametrize("model", ["mlp", "linear"])
def test_the_default_returns_only_logged_codes_and_mostly_the_right_ones(model):
    policy = sh.fit(logs(buttons(STATES)), model=model)
    assert (policy(PROBES) == buttons(PROBES)).mean() > 0.97
    for scale in (1, 1000):
        engine, stick = policy(scale * PROBES).T
        assert set(engine) <= {0, 1, 3} and set(stick) <= {-1, 1}


def test_the_exported_classifier_returns_the_same_codes(tmp_path):
    policy = sh.fit(logs(buttons(STATES)))
    policy.save(tmp_path / "policy.safetensors")
    assert (
        main(["export", str(tmp_path / "policy.safetensors"), "-o", str(tmp_path / "p.onnx")]) == 0
    )
    session = onnxruntime.InferenceSession(tmp_path / "p.onnx")
    np.testing.assert_array_equal(
        session.run(None, {"states": PROBES.astype("f4")})[0], policy(PROBES)
    )


@pytest.mark.parametrize("method", ["two_stage", "chunked_bc"])
def test_other_methods_refuse_unless_bounds_say_that_fractions_are_valid(method):
    with pytest.raises(sh.InputError, match="discrete"):
        sh.fit(logs(buttons(STATES)), method)
    policy = sh.fit(logs(buttons(STATES)), method, steps=5, action_bounds=(-1, 3))
    assert (policy.controller()(PROBES) % 1).any()


@pytest.mark.parametrize(
    "actions",
    [np.c_[STATES[:, 0], STATES[:, 1] > 0], (256 + 50 * STATES).round(), (3 * STATES).round()],
    ids=["gripper", "pixels", "mouse counts"],
)
def test_amounts_are_not_taken_for_codes(actions):
    assert (sh.fit(logs(actions), "two_stage")(PROBES) % 1).any()

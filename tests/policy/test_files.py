import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from steadyhand import Demonstrations, InputError, Policy, load_policy
from steadyhand.files.demonstrations import load_demonstrations, save_demonstrations
from steadyhand.onnx_export import export_onnx

# Every later format version must open these, so never write them again.
POLICY_V1 = Path(__file__).parent / "fixtures" / "policy_v1.safetensors"
DEMONSTRATIONS_V1 = POLICY_V1.with_name("demonstrations_v1.safetensors")
POLICY_V2 = POLICY_V1.with_name("policy_v2.safetensors")
DEMONSTRATIONS_V2 = POLICY_V1.with_name("demonstrations_v2.safetensors")


def test_a_loaded_policy_acts_and_saves_identically(policy, tmp_path):
    policy.save(tmp_path / "a")
    loaded = load_policy(tmp_path / "a")
    loaded.save(tmp_path / "b")
    states = np.random.default_rng(0).normal(size=(20, 3))
    np.testing.assert_array_equal(loaded(states), policy(states))
    assert (loaded.state_names, loaded.info) == (policy.state_names, policy.info)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_the_safetensors_package_reads_ours_and_we_read_its(policy, tmp_path):
    policy.save(tmp_path / "ours")
    arrays = safetensors.numpy.load_file(tmp_path / "ours")
    np.testing.assert_array_equal(arrays["weight_0"], policy.weights[0])
    with safetensors.safe_open(tmp_path / "ours", "numpy") as file:
        safetensors.numpy.save_file(arrays, tmp_path / "theirs", file.metadata())
    np.testing.assert_array_equal(load_policy(tmp_path / "theirs")([1, 2, 3]), policy([1, 2, 3]))


def test_the_first_policy_format_still_opens():
    policy = load_policy(POLICY_V1)
    # z = (1, 2); the members give tanh(5) + 1.5 and tanh(-1) + 2, and the first is clipped.
    assert policy([3.0, 7.0]) == pytest.approx([(4.0 + 1 + 2 * (np.tanh(-1) + 2)) / 2])
    assert (policy.state_names, policy.action_names) == (("position", "speed"), ("force",))


def test_the_first_demonstrations_format_still_opens():
    demos = load_demonstrations(DEMONSTRATIONS_V1)
    assert demos.states.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert demos.actions.tolist() == [[0.5], [-0.5], [0.25]]
    assert (demos.lengths.tolist(), demos.notes) == ([2, 1], ("A note.",))
    assert (demos.step_seconds, demos.ticks, demos.observed, demos.groups) == (None, None, None, ())


def test_the_second_policy_format_still_opens(tmp_path):
    policy = load_policy(POLICY_V2)
    act = policy.controller()
    actions = [act(state)[0] for state in ([1, 90], [2, 0], [4, 180], [9, 9])]
    # A plan is the tanh of the position's change, then twice that of the heading's sine + cosine.
    assert actions == pytest.approx([0, 2 * np.tanh(1), np.tanh(2), 2 * np.tanh(-1)])
    policy.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == POLICY_V2.read_bytes()


def test_the_second_demonstrations_format_still_opens(tmp_path):
    demos = load_demonstrations(DEMONSTRATIONS_V2)
    assert (demos.ticks.tolist(), demos.observed.tolist()) == ([3, 5, 0], [True, False, True])
    assert (demos.step_seconds, demos.groups) == (0.05, ("left", "right"))
    save_demonstrations(demos, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == DEMONSTRATIONS_V2.read_bytes()


@pytest.mark.parametrize("write", [Policy.save, export_onnx])
def test_a_subclass_is_not_saved_as_something_else(write, tmp_path):
    class Doubled(Policy):
        def __call__(self, states):
            return 2 * super().__call__(states)

    assert Doubled.linear([[1.0]]).controller()([3.0]) == 6
    with pytest.raises(InputError, match="a Doubled cannot be saved"):
        write(Doubled.linear([[1.0]]), tmp_path / "policy")
    assert not any(tmp_path.iterdir())


def test_a_policy_loads_and_runs_with_numpy_alone():
    code = (
        "import sys; before = set(sys.modules); import steadyhand as sh;"
        f"sh.load_policy({str(POLICY_V1)!r})([0, 0]);"
        "loaded = {name.split('.')[0] for name in set(sys.modules) - before};"
        "print(*sorted(name for name in loaded - sys.stdlib_module_names if name[0] != '_'))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.split() == ["numpy", "steadyhand"]


def test_every_cut_and_every_changed_byte_is_noticed(tmp_path):
    good = POLICY_V1.read_bytes()
    cuts = [good[:size] for size in range(0, len(good), 7)]
    flips = [good[:at] + bytes([good[at] ^ 0x40]) + good[at + 1 :] for at in range(len(good))]
    for damaged in cuts + flips:
        (tmp_path / "broken").write_bytes(damaged)
        with pytest.raises(InputError, match="broken: "):
            load_policy(tmp_path / "broken")


def test_newer_missing_and_foreign_files_are_named(tmp_path):
    newer = POLICY_V1.read_bytes().replace(b'"format_version":"1"', b'"format_version":"9"')
    (tmp_path / "newer").write_bytes(newer)
    with pytest.raises(InputError, match="version 9 is newer"):
        load_policy(tmp_path / "newer")
    with pytest.raises(InputError, match="absent: No such file"):
        load_policy(tmp_path / "absent")
    with pytest.raises(InputError, match="steadyhand demonstrations"):
        load_policy(DEMONSTRATIONS_V1)


@pytest.mark.parametrize(
    "fault",
    [
        {"weights": (np.full((1, 1, 1), np.nan),)},
        {"biases": (np.zeros((1, 2)),)},
        {"state_scale": 0.0},
        {"state_names": ("a", "b")},
        {"activation": "gelu"},
        {"history": 2},
        {"chunk": 0},
        {"angles": (0,)},
        {"periods": (360.0,)},
        {"low": np.zeros(2)},
    ],
)
def test_a_broken_policy_never_replaces_a_file(fault, tmp_path):
    (tmp_path / "policy").write_text("kept")
    with pytest.raises(InputError):
        replace(Policy.linear([[1.0]]), **fault).save(tmp_path / "policy")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_demonstrations_keep_their_names(tmp_path):
    demos = Demonstrations.from_episodes([([[1.0]], [[2.0]])], ["höhe"], ["u"])
    save_demonstrations(demos, tmp_path / "demos")
    loaded = load_demonstrations(tmp_path / "demos")
    assert (loaded.state_names, loaded.action_names) == (("höhe",), ("u",))

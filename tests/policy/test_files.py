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

# Written by format version 1. Every later version must open them, so never write them again.
POLICY_V1 = Path(__file__).parent / "fixtures" / "policy_v1.safetensors"
DEMONSTRATIONS_V1 = POLICY_V1.with_name("demonstrations_v1.safetensors")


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


def test_the_first_demonstrations_format_still_opens(tmp_path):
    demos = load_demonstrations(DEMONSTRATIONS_V1)
    assert demos.states.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert demos.actions.tolist() == [[0.5], [-0.5], [0.25]]
    assert (demos.lengths.tolist(), demos.notes) == ([2, 1], ("A note.",))
    save_demonstrations(demos, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == DEMONSTRATIONS_V1.read_bytes()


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

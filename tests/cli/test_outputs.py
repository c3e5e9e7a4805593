"""No output harms an input, and a bad location is found before the work."""

import os
import shutil
from pathlib import Path

import pytest

from steadyhand import load_policy


@pytest.fixture
def links(logs):
    Path("folder").mkdir()
    shutil.copy("logs.csv", "folder/a.csv")
    Path("folder/b.csv").symlink_to("../logs.csv")
    Path("soft.html").symlink_to("logs.csv")
    Path("alias").symlink_to("folder")
    os.link("logs.csv", "hard.csv")
    os.mkfifo("pipe")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "fit logs.csv -o ./logs.csv",
        "fit logs.csv -o folder/../logs.csv",
        "fit logs.csv -o hard.csv",
        "fit folder/b.csv -o logs.csv",
        "fit folder -o alias/a.csv",
        "fit folder -o logs.csv",
        "diagnose logs.csv --html soft.html",
        "diagnose folder --html soft.html",
        "predict true.safetensors logs.csv -o true.safetensors",
        "predict true.safetensors alias -o folder/new.csv",
        "export true.safetensors -o true.safetensors",
        "fit logs.csv -o absent/policy.safetensors",
        "fit logs.csv -o folder",
        "fit logs.csv -o pipe",
    ],
)
def test_refused_before_anything_is_read(run, links, command):
    before = contents()
    status, out, err = run(command)
    assert (status, out) == (2, "")
    assert f"{Path(command.split()[-1])}: " in err
    assert contents() == before


def test_a_policy_may_be_kept_beside_its_logs(run, links):
    for _ in range(2):
        assert run("fit folder -o folder/policy.safetensors --method two_stage").status == 0
    assert load_policy("folder/policy.safetensors").state_names == ("state_x", "state_v")

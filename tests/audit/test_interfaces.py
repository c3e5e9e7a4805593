"""The audit as `fit` and `steadyhand check` show it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from steadyhand import InputError, fit, load_policy
from steadyhand.cli import main


@pytest.fixture
def glitched(crane):
    return crane.put(crane.record(memory=0), "x", [1234, 1250, 2020], 99)


def saved(demos, folder):
    table = pd.DataFrame(
        np.hstack([demos.states, demos.actions]),
        columns=["state_x", "state_y", "action_u", "action_v"],
    )
    table.assign(episode=demos.episode_of_row).to_csv(folder / "log.csv", index=False)
    return str(folder / "log.csv")


def test_fit_repairs_and_says_so(crane, glitched):
    policy, raw = fit(glitched, "two_stage"), fit(glitched, "two_stage", repair=False)
    errors = [np.abs(each.info["gain"] - crane.GAIN).max() for each in (policy, raw)]
    assert errors[0] < 0.07 and errors[1] > 0.3
    assert "episode 12, row 34" in policy.info["summary"]
    assert [each.info["audit"][0]["repaired"] for each in (policy, raw)] == [True, False]
    with pytest.raises(InputError, match="True or False"):
        fit(glitched, "two_stage", repair="no")


def test_the_command_line_can_turn_repairs_off(glitched, tmp_path):
    output = tmp_path / "policy.safetensors"
    words = ["fit", saved(glitched, tmp_path), "-o", str(output), "--method", "two_stage"]
    for flags in ([], ["--no-repair"]):
        assert main(words + flags) == 0
        assert load_policy(output).info["audit"][0]["repaired"] == (not flags)


def test_check_lists_the_worst_episodes_first(glitched, tmp_path, capsys):
    path = saved(glitched, tmp_path)
    assert main(["check", path]) == 0
    assert "episode 12: 2 of 100 rows\n  episode 20: 1 of 100 rows" in capsys.readouterr().out
    assert main(["check", path, "--json", "--fail-on", "repair"]) == 1
    report = json.loads(capsys.readouterr().out)
    assert not report["passed"] and report["findings"][0]["columns"] == ["state_x"]
    assert report["worst_episodes"] == [{"episode": 12, "rows": 2}, {"episode": 20, "rows": 1}]


def test_check_fails_on_what_fit_refuses(crane, tmp_path):
    clean = crane.record()
    assert main(["check", saved(clean, tmp_path), "--fail-on", "remark"]) == 0
    assert main(["check", saved(replace(clean, actions=clean.states), tmp_path)]) == 1


def test_check_needs_no_compiler(glitched, tmp_path):
    program = (
        "import sys; from steadyhand.cli import main; main(sys.argv[1:]);"
        "sys.exit(bool({'numba', 'torch'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", program, "check", saved(glitched, tmp_path)], check=True)

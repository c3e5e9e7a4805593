from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from steadyhand import Policy
from steadyhand.cli import main

Result = namedtuple("Result", "status out err")


@pytest.fixture
def run(capsys):
    def run(command):
        try:
            status = main(command.split())
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def logs(tmp_path, monkeypatch):
    """Makes a scratch folder current, with logs.csv and the policy that made its actions."""
    monkeypatch.chdir(tmp_path)
    x, v = np.random.default_rng(0).normal(size=(2, 10, 20)).cumsum(-1).reshape(2, -1)
    table = pd.DataFrame({"episode": np.arange(200) // 20, "state_x": x, "state_v": v})
    table["action"] = 2 * x - v + 0.5
    table.to_csv("logs.csv", index=False)
    names = {"state_names": ("state_x", "state_v"), "action_names": ("action",)}
    Policy.linear([[2, -1]], 0.5, **names).save("true.safetensors")
    return table

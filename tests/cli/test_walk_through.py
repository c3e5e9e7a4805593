import re
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[2] / "docs" / "your-logs.md"


def test_the_walk_through_runs_as_written(run, tmp_path, monkeypatch):
    """The page's own assertions hold its claims about the verdict and the gain."""
    monkeypatch.chdir(tmp_path)
    variables = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(code, variables)
            continue
        for line in code.splitlines():
            status, _, err = run(line.removeprefix("steadyhand "))
            assert status == 0, err
    assert len(pd.read_csv("actions.csv")) == 40 * 60
    assert Path("diagnosis.html").exists()
    assert Path("policy.onnx").exists()

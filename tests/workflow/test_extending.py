"""docs/extending.md, executed."""

import csv
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    page = (ROOT / "docs/extending.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


@pytest.fixture
def reader(fresh):
    """A checkout in which the reader has saved the page's config."""
    for folder in ("examples", "tests/methods", "tests/tasks"):
        shutil.copytree(ROOT / folder, fresh.root / folder)
    shutil.copy(ROOT / "pyproject.toml", fresh.root)
    [config] = blocks("yaml")
    (fresh.root / "config/pendulum.yaml").write_text(config)
    return fresh


def test_a_new_method_and_a_new_task_take_one_file_each(reader):
    activated = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(reader.library.parent),
    }
    for command in blocks("sh"):
        done = subprocess.run(
            command, shell=True, cwd=reader.root, env=activated, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\b\d\d passed", done.stdout)

    results = reader.root / "results-pendulum"
    with (results / "tables/scores.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["metric"] == "mse_noisy"]
    assert {row["study"] for row in rows} == {"pendulum"}
    errors = {row["method"]: float(row["value"]) for row in rows}
    # No line can follow a swing-up.
    assert errors["expert"] == 0 < errors["nearest_neighbour"] < errors["two_stage"]
    report = (results / "report.html").read_text()
    assert 'alt="pendulum_mse.png"' in report and "<td>nearest_neighbour</td>" in report


def test_a_method_says_why_it_cannot_serve_a_study(reader):
    task = (reader.root / "examples/pendulum.py").read_text()
    (reader.library / "tasks/pendulum.py").write_text(task.replace("make_simulator", "unused"))
    config = reader.root / "config/pendulum.yaml"
    config.write_text(re.sub("nearest_neighbour: .*", "doubil: {}", config.read_text()))
    status, output = reader.attempt(config=config)
    [message] = blocks("text")
    assert status != 0 and message in output
    assert not (reader.root / "results-pendulum").exists()

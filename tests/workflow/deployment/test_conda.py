"""Each rule's conda environment holds all that the rule needs."""

import os
import subprocess
import sys

import pytest
import yaml

pytestmark = pytest.mark.conda


@pytest.fixture
def launcher(tmp_path, pytestconfig):
    """A Python with Snakemake alone. Jobs see the launcher's packages, which would hide a gap."""
    python = tmp_path / "launcher" / "bin" / "python"
    subprocess.check_call([sys.executable, "-m", "venv", python.parents[1]])
    lock = pytestconfig.rootpath / "requirements.lock"
    subprocess.check_call([python, "-m", "pip", "install", "-q", "--constraint", lock, "snakemake"])
    for package in ("numpy", "steadyhand"):
        assert subprocess.run([python, "-I", "-c", f"import {package}"], check=False).returncode
    return python


def test_the_quick_config_runs_from_a_launcher_without_the_library(fresh, launcher, pytestconfig):
    kept = pytestconfig.rootpath / "build" / "conda-envs"
    arguments = (
        "--sdm",
        "conda",
        "--conda-prefix",
        kept,
        "--keep-going",
        "--config",
        "results=results",
    )
    command = [launcher, *fresh.command(*arguments, config="config/quick.yaml")[1:]]
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.check_call(command, cwd=fresh.root, env=variables)

    config = yaml.safe_load((fresh.root / "config" / "quick.yaml").read_text())
    methods = {method for study in config["studies"].values() for method in study["methods"]}
    swept = {"two_stage-horizon=2", "two_stage-horizon=5"}
    assert {row["method"] for row in fresh.rows("scores.csv")} == {"expert", *methods, *swept}
    assert (fresh.results / "report.html").exists()

    pins = yaml.safe_load((fresh.root / "envs" / "train.yaml").read_text())["dependencies"]
    numpy = dict(pin.split("=") for pin in pins if isinstance(pin, str))["numpy"]
    logs = list((fresh.results / "logs" / "train").rglob("*.log"))
    assert logs
    assert all(f"numpy {numpy}" in log.read_text() for log in logs)

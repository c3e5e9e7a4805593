"""The package works outside the checkout, with the dependencies that it declares and no others."""

import json
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.install

PIP = [sys.executable, "-m", "pip", "--quiet"]


def required(distribution, extras, found):
    """Collect in `found` all that a distribution requires, directly or not."""
    for need in map(Requirement, distribution.requires or []):
        applies = not need.marker or any(need.marker.evaluate({"extra": e}) for e in ["", *extras])
        key = need.name, frozenset(need.extras)
        if applies and key not in found:
            found[key] = metadata.distribution(need.name)
            required(found[key], need.extras, found)
    return found


@dataclass
class Installation:
    venv: Path
    folder: Path

    def link_dependencies(self, *extras):
        """Borrow them from the running environment, since torch alone is too large to fetch."""
        site = Path(sysconfig.get_path("purelib", vars={"base": self.venv}))
        (package,) = metadata.distributions(name="steadyhand", path=[str(site)])
        for distribution in required(package, extras, {}).values():
            for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
                if not (site / name).exists():
                    (site / name).symlink_to(distribution.locate_file(name))

    def attempt(self, program, *arguments):
        command = [self.venv / "bin" / program, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def run(self, *command):
        done = self.attempt(*command)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture(params=["wheel", "git"])
def installed(request, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    root, venv = pytestconfig.rootpath, tmp_path / "venv"
    source = f"git+{root.as_uri()}"
    if request.param == "wheel":
        subprocess.check_call([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, root])
        (source,) = tmp_path.glob("*.whl")
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", venv])
    subprocess.check_call([*PIP, "--python", venv, "install", "--no-deps", source])
    (tmp_path / "work").mkdir()
    return Installation(venv, tmp_path / "work")


def test_python_command_line_and_workflow(installed, pytestconfig):
    logs = str(pytestconfig.rootpath / "config" / "example_logs.csv")
    installed.link_dependencies()
    for absent in ("Box2D", "gymnasium", "snakemake"):
        assert "No module named" in installed.attempt("python", "-c", f"import {absent}").stderr
    assert "`workflow` extra" in installed.attempt("steadyhand", "workflow").stderr

    diagnosis = json.loads(installed.run("steadyhand", "diagnose", logs, "--json"))
    installed.run("steadyhand", "fit", logs, "-o", "policy.safetensors")
    script = (
        f"import steadyhand as sh; demos = sh.read({logs!r}); print(sh.__file__);"
        "print(sh.load_policy('policy.safetensors')(demos.states).shape == demos.actions.shape)"
    )
    location, shapes_agree = installed.run("python", "-c", script).splitlines()
    assert Path(location).is_relative_to(installed.venv)
    assert shapes_agree == "True"

    installed.link_dependencies("workflow")
    workflow = ("steadyhand", "workflow", "--cores", "2")
    plan = installed.run(*workflow, "--dry-run", "--profile", "profiles/slurm")
    assert "results/figures/episode_norm_noisy.png" in plan
    figure = "results-quick/figures/episode_norm_noisy.png"
    verdict = "results-quick/datasets/example/diagnosis.json"
    installed.run(*workflow, figure, verdict, "--configfile", "config/quick.yaml")
    assert (installed.folder / figure).read_bytes().startswith(b"\x89PNG")
    assert json.loads((installed.folder / verdict).read_text())["verdict"] == diagnosis["verdict"]

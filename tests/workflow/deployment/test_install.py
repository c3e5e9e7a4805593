"""The package works outside the checkout, with the dependencies that it declares and no others."""

import json
import subprocess
import sys
import sysconfig
import tomllib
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
    for absent in ("Box2D", "gymnasium", "snakemake", "torch"):
        assert "No module named" in installed.attempt("python", "-c", f"import {absent}").stderr
    assert "`workflow` extra" in installed.attempt("steadyhand", "workflow").stderr

    diagnosis = json.loads(installed.run("steadyhand", "diagnose", logs, "--json"))
    installed.run("steadyhand", "fit", logs, "-o", "policy.safetensors")
    cloning = "steadyhand", "fit", logs, "--method", "bc", "--steps", "9", "-o", "bc.safetensors"
    assert 'pip install ".[torch]"' in installed.attempt(*cloning).stderr
    script = (
        f"import steadyhand as sh; demos = sh.read({logs!r}); print(sh.__file__);"
        "print(sh.load_policy('policy.safetensors')(demos.states).shape == demos.actions.shape)"
    )
    location, shapes_agree = installed.run("python", "-c", script).splitlines()
    assert Path(location).is_relative_to(installed.venv)
    assert shapes_agree == "True"

    installed.link_dependencies("workflow")
    installed.run(*cloning)
    workflow = ("steadyhand", "workflow", "--cores", "2")
    plan = installed.run(*workflow, "--dry-run", "--profile", "profiles/slurm")
    assert "results/figures/episode_norm_noisy.png" in plan
    figure = "results-quick/figures/episode_norm_noisy.png"
    verdict = "results-quick/datasets/example/diagnosis.json"
    installed.run(*workflow, figure, verdict, "--configfile", "config/quick.yaml")
    assert (installed.folder / figure).read_bytes().startswith(b"\x89PNG")
    assert json.loads((installed.folder / verdict).read_text())["verdict"] == diagnosis["verdict"]


def test_the_lowest_versions_work_where_no_cache_can_be_written(
    pytestconfig, tmp_path, monkeypatch
):
    root, venv = pytestconfig.rootpath, tmp_path / "venv"
    monkeypatch.delenv("PYTHONPATH", raising=False)
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["onnx"]
    lowest = [need.replace(">=", "==") for need in needs]
    subprocess.check_call([sys.executable, "-m", "venv", "--without-pip", venv])
    install = ["install", "--no-compile", "--only-binary", ":all:", f"{root}[onnx]", *lowest]
    subprocess.check_call([*PIP, "--python", venv, *install])

    # Root may write anywhere, so files stand where the caches' folders would go.
    (package,) = venv.glob("lib/*/site-packages/steadyhand")
    for blocked in [
        tmp_path / "home",
        *(f.with_name("__pycache__") for f in package.rglob("*.py")),
    ]:
        blocked.touch()
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    installed, logs = Installation(venv, tmp_path), root / "config" / "example_logs.csv"
    diagnosis = installed.run("steadyhand", "diagnose", logs, "--json", "--html", "page.html")
    assert json.loads(diagnosis)["verdict"] == "confounded"
    installed.run("steadyhand", "fit", logs, "-o", "policy.safetensors")
    installed.run("steadyhand", "predict", "policy.safetensors", logs, "-o", "actions.csv")
    installed.run("steadyhand", "export", "policy.safetensors", "-o", "policy.onnx")
    assert not list(tmp_path.rglob("*.nbi"))

"""Pin every package in envs/*.yaml to the newest versions that work together.

One solve covers all the files, so that a package has the same version in every rule.
"""

import json
import re
import subprocess
import tempfile
import tomllib
from pathlib import Path

ENVS = Path(__file__).parent
HELD = {
    "python": "=3.12",  # conda-forge builds both box2d-py and torch for it.
    "setuptools": "<82",  # Later versions lack pkg_resources.
}
PACKAGE = re.compile(r"^  - (?P<name>[\w.-]+)(=\S+)?$", re.MULTILINE)


def torch_version() -> str:
    project = tomllib.loads((ENVS.parent / "pyproject.toml").read_text())["project"]
    (pin,) = project["optional-dependencies"]["torch"]
    return pin.removeprefix("torch==")


def solve(names: set[str]) -> dict[str, str]:
    held = {**HELD, "pytorch-cpu": f"={torch_version()}"}
    specs = [name + held.get(name, "") for name in sorted(names)]
    with tempfile.TemporaryDirectory() as scratch:
        command = ["conda", "create", "--dry-run", "--json", "--prefix", f"{scratch}/env"]
        command += ["--override-channels", "--channel", "conda-forge", *specs]
        solved = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    plan = json.loads(solved.stdout)
    if solved.returncode:
        raise SystemExit(plan["message"])
    return {package["name"]: package["version"] for package in plan["actions"]["LINK"]}


def main() -> None:
    texts = {path: path.read_text() for path in ENVS.glob("*.yaml")}
    versions = solve({line["name"] for text in texts.values() for line in PACKAGE.finditer(text)})
    for path, text in texts.items():
        path.write_text(PACKAGE.sub(lambda m: f"  - {m['name']}={versions[m['name']]}", text))


if __name__ == "__main__":
    main()

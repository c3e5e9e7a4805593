"""Pin every package in envs/*.yaml to the newest versions that work together.

One solve covers all the files, so that a package has the same version in every rule. What
conda-forge does not build for our Python comes from pip, at the version of requirements.lock.
"""

import json
import re
import subprocess
import tempfile
from pathlib import Path

ENVS = Path(__file__).parent
PACKAGE = re.compile(r"^  - (?P<name>[\w.-]+)(=\S+)?$", re.MULTILINE)
PIP_PIN = re.compile(r"(?P<name>[\w.-]+)==\S+")


def solve(names: set[str]) -> dict[str, str]:
    python = (ENVS.parent / ".python-version").read_text().strip()
    specs = [f"python={python}", *sorted(names - {"python"})]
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
    lock = (ENVS.parent / "requirements.lock").read_text()
    locked = {pin["name"]: pin[0] for pin in PIP_PIN.finditer(lock)}
    for path, text in texts.items():
        text = PACKAGE.sub(lambda m: f"  - {m['name']}={versions[m['name']]}", text)
        path.write_text(PIP_PIN.sub(lambda m: locked[m["name"]], text))


if __name__ == "__main__":
    main()

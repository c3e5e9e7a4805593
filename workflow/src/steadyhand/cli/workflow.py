"""`steadyhand workflow`: run the packaged Snakemake workflow in the current folder."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from steadyhand.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
SHIPPED_FOLDERS = ("config/", "profiles/")


def run(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    if find_spec("snakemake") is None:
        raise InputError("the workflow needs Snakemake: install steadyhand's `workflow` extra")
    bundle = PACKAGE / "bundle"
    project = bundle if bundle.is_dir() else PACKAGE.parents[2]  # an editable install has none
    command = [sys.executable, "-m", "snakemake", f"--snakefile={project / 'Snakefile'}"]
    os.execv(sys.executable, command + [_located(each, project) for each in arguments])


def _located(argument: str, project: Path) -> str:
    """Point `config/quick.yaml` or `profiles/slurm` at the shipped one, unless the user has it."""
    flag, equals, path = argument.partition("=") if argument[:2] == "--" else ("", "", argument)
    if path.startswith(SHIPPED_FOLDERS) and not Path(path).exists() and (project / path).exists():
        return f"{flag}{equals}{project / path}"
    return argument

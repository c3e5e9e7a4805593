"""A job's code as Snakemake's inputs and params, so that an edit reruns exactly its users."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from steadyhand.pipeline.imports import dependencies
from steadyhand.plugins import plugins

# A plug-in's name, or a function from a job's wildcards to the name, to several or to None.
Choice = str | Callable[[Any], str | tuple[str, ...] | None] | None


@dataclass(frozen=True)
class JobCode:
    """A script, the method and task that it loads by name, and what these import.

    A rule uses both `files` and `digest`. Inputs outlive `.snakemake/`. The digest is taken at
    launch, so it also catches an edit made while the job ran, and a file swapped for an older one.
    """

    script: Path
    method: Choice = None
    task: Choice = None

    def files(self, wildcards: Any) -> list[str]:
        """Those in the working directory, since a path to any other changes when it moves."""
        return _relative(self._all(wildcards), Path.cwd())

    def digest(self, wildcards: Any) -> str:
        contents = b"".join(sorted(map(_checksum, self._all(wildcards))))
        return hashlib.sha256(contents).hexdigest()[:16]

    def _all(self, wildcards: Any) -> tuple[Path, ...]:
        method, task = (x(wildcards) if callable(x) else x for x in (self.method, self.task))
        return dependencies(self.script, *_plugin("methods", method), *_plugin("tasks", task))


@cache
def _plugin(package: str, names: str | tuple[str, ...] | None) -> list[Path]:
    names = (names,) if isinstance(names, str) else names or ()
    return [file for each, file in plugins(package).items() if each in names]


@cache
def _relative(files: tuple[Path, ...], folder: Path) -> list[str]:
    return [str(file.relative_to(folder)) for file in files if file.is_relative_to(folder)]


@cache
def _checksum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()

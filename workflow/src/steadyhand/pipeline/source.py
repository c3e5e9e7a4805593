"""The library's files as syntax trees, so that the launcher can read them without importing."""

import ast
from functools import cache
from pathlib import Path

from steadyhand.errors import InputError

LIBRARY = Path(__file__).resolve().parents[1]


@cache
def parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None


@cache
def plugins(package: str) -> dict[str, Path]:
    """The files of "methods" or "tasks", by the names that a config uses."""
    return {file.stem: file for file in sorted((LIBRARY / package).glob("[!_.]*.py"))}

"""Methods and tasks: one file each, found by its name."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType

from steadyhand.errors import InputError, naming_extras

LIBRARY = Path(__file__).resolve().parent


def plugins(package: str) -> dict[str, Path]:
    """The files of "methods" or "tasks" by name. None is imported, so the launcher can ask too."""
    folders = map(Path, import_module(f"steadyhand.{package}").__path__)
    files = (file.resolve() for folder in folders for file in folder.glob("[!_.]*.py"))
    return {file.stem: file for file in sorted(files)}


def load_plugin(package: str, name: str) -> ModuleType:
    if name not in (known := list(plugins(package))):
        raise InputError(f"unknown {package[:-1]} {name!r}; choose from {', '.join(known)}")
    with naming_extras(name):
        return import_module(f"steadyhand.{package}.{name}")


def parameters_of(function: Callable) -> Mapping[str, inspect.Parameter]:
    """A plug-in's annotations may name types that it imports only for the type checker."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters

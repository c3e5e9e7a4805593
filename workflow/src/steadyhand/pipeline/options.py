"""Checking the options that a config gives to a method or to a task's expert."""

from functools import cache
from pathlib import Path
from typing import Any

from steadyhand.pipeline.imports import FITTING
from steadyhand.pipeline.messages import Key, complaint, unknown
from steadyhand.pipeline.schema import check
from steadyhand.pipeline.signatures import Option, defines, literal, options_of
from steadyhand.plugins import plugins

COUNT = {"type": ["integer", "null"], "minimum": 1}


def plugin_file(package: str, key: Key) -> Path:
    """The file of the method or task that the last part of `key` names."""
    if key[-1] not in plugins(package):
        raise unknown(key, package.removesuffix("s"), plugins(package))
    return plugins(package)[str(key[-1])]


@cache
def takes(method: str, option: str) -> bool:
    return option in options_of(plugins("methods")[method], "fit")


@cache
def conda_env_of(task: str | None) -> str | None:
    file = plugins("tasks").get(task or "")
    return literal(file, "CONDA_ENV") if file and defines(file, "CONDA_ENV") else None


def expert_options(given: dict[str, Any] | None, key: Key) -> dict[str, Any]:
    return _checked(given or {}, options_of(plugin_file("tasks", key), "make_expert"), key)


def method_options(
    method: str, given: dict[str, Any], key: Key, bounds_schema: dict[str, Any], supplied: set[str]
) -> dict[str, Any]:
    """`supplied` names the options that the job itself adds, such as the simulator."""
    known = options_of(plugins("methods")[method], "fit")
    if "simulator" in given:
        raise complaint([*key, "simulator"], "a config cannot set this: it comes from the task")
    schemas = {"action_bounds": bounds_schema, "horizon": COUNT, "steps": COUNT}
    if given.get("horizon") == "auto" and "auto" in str(known.get("horizon")):
        del schemas["horizon"]  # The method's own annotation allows it.
    for name in literal(FITTING, "SHARED_OPTIONS"):
        required = name in known and known[name].required and name not in supplied
        known[name] = Option(required, schemas.get(name, {}))
    return _checked(given, known, key)


def _checked(given: dict[str, Any], known: dict[str, Option], key: Key) -> dict[str, Any]:
    for name, value in given.items():
        if name not in known and "**" not in known:
            raise unknown([*key, name], "option", known)
        check(value, (known.get(name) or known["**"]).schema, [*key, name])
    for name, option in known.items():
        if option.required and given.get(name) is None:
            raise complaint(key, f"needs the option {name}, which has no default")
    return dict(sorted(given.items()))  # Snakemake would take a new order for a new value.

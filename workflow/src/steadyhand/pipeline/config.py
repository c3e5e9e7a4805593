"""Turning a config into what the rules read, or into a message before any job starts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from steadyhand.pipeline.datasets import locate
from steadyhand.pipeline.imports import FITTING
from steadyhand.pipeline.messages import Key, complaint, unknown
from steadyhand.pipeline.options import expert_options, method_options, plugin_file, takes
from steadyhand.pipeline.schema import check, with_defaults
from steadyhand.pipeline.signatures import defines, literal, options_of
from steadyhand.plugins import plugins

Settings = dict[str, Any]


def resolve(given: Settings, schema_file: Path, config_files: Sequence[Path] = ()) -> Settings:
    """The config with its defaults filled in, and with sizes and methods under each noise."""
    for file in map(Path, config_files):
        if file.suffix != ".json":
            _refuse_repeated_keys(yaml.compose(file.read_bytes(), yaml.SafeLoader), [])
    schema = yaml.safe_load(schema_file.read_bytes())
    check(given, schema)
    config = with_defaults(given, schema)
    if not (config["studies"] or config["logs"] or "theory" in config):
        raise complaint(
            [],
            "no studies, logs or theory to run. --configfile replaces the default config; "
            "to change only a part, list both: --configfile config/config.yaml yours.yaml",
        )
    for block in {"theory", "flights"} & set(config):
        config[block] = with_defaults(config[block], schema["properties"][block])
    definitions = schema["$defs"]
    config["results"] = str(Path(config["results"]).expanduser())
    config["studies"] = {
        name: _study(study, ["studies", name], definitions)
        for name, study in config["studies"].items()
    }
    config["logs"] = {
        name: _dataset(dataset, ["logs", name], definitions)
        | {"repair": dataset.get("repair", True)}
        | {"path": locate(dataset["path"], ["logs", name, "path"], config_files, config["results"])}
        for name, dataset in config["logs"].items()
    }
    experts = {study["task"]: None for study in config["studies"].values()} | config["experts"]
    config["experts"] = {
        task: expert_options(options, ["experts", task]) for task, options in experts.items()
    }
    return config


def task_of(wildcards: Any, config: Settings) -> str:
    """The task that a job is about, or "" if it is about none."""
    study = config["studies"].get(wildcards.get("study"), {})
    return wildcards.get("task") or study.get("task", "")


def world_of(noise: Settings) -> Settings:
    """One of a study's noises, as `World.from_config` takes it."""
    return noise["process"] | ({"operator": noise["operator"]} if noise.get("operator") else {})


def _sorted(value: Any) -> Any:
    """Snakemake would take a new order of keys for a new value."""
    if not isinstance(value, dict):
        return value
    return {name: _sorted(value[name]) for name in sorted(value)}


def _refuse_repeated_keys(node: yaml.Node | None, key: Key) -> None:
    """YAML keeps the last of them, so a second `studies:` would silently drop the first."""
    seen = set()
    for name, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if name.value in seen:
            raise complaint([*key, name.value], f"given again on line {name.start_mark.line + 1}")
        seen.add(name.value)
        _refuse_repeated_keys(value, [*key, name.value])


def _study(given: Settings, key: Key, definitions: Settings) -> Settings:
    study = with_defaults(given, definitions["study"])
    if study["task"] not in plugins("tasks"):
        raise unknown([*key, "task", study["task"]], "task", plugins("tasks"))
    noises = {}
    for name, noise in study["noises"].items():
        noise_key = [*key, "noises", name]
        methods_key = [*(noise_key if "methods" in noise else key), "methods"]
        methods = {
            method: _study_method(options or {}, [*methods_key, method], study["task"], definitions)
            for method, options in noise.get("methods", study["methods"]).items()
        }
        if (why := _no_known_memory(noise)) and "lag" not in noise:
            for method, options in methods.items():
                if takes(method, "horizon") and "horizon" not in options:
                    raise complaint(noise_key, f"{why}, so {method} needs a lag")
        noises[name] = _sorted(noise) | {
            "sizes": sorted(noise.get("sizes", study["sizes"])),
            "methods": methods,
        }
    del study["sizes"], study["methods"]
    return study | {"seeds": sorted(study["seeds"]), "noises": noises}


def _no_known_memory(noise: Settings) -> str | None:
    if any(noise["process"].get("ar", ())):
        return "AR noise never forgets"
    return "an operator changes what the log remembers" if noise.get("operator") else None


def _study_method(options: Settings, key: Key, task: str, definitions: Settings) -> Settings:
    task_file = plugins("tasks")[task]
    if _needs_simulator(key) and not defines(task_file, "make_simulator"):
        raise complaint(key, f"needs a simulator, but the task {task} defines no make_simulator")
    if options.get("action_bounds") == "task":
        options = {name: value for name, value in options.items() if name != "action_bounds"}
        if bounds := literal(task_file, "ACTION_BOUNDS"):
            sides = [list(side) if isinstance(side, tuple) else side for side in bounds]
            options["action_bounds"] = sides
    return method_options(options, key, definitions["bounds"], {"simulator", "horizon"})


def _dataset(given: Settings, key: Key, definitions: Settings) -> Settings:
    shared = {"action_bounds": given["action_bounds"]} if "action_bounds" in given else {}
    methods = {}
    for method, options in given.get("methods", {literal(FITTING, "DEFAULT_METHOD"): {}}).items():
        method_key = [*key, "methods", method]
        if _needs_simulator(method_key):
            raise complaint(method_key, "needs a simulator, which logs do not come with")
        options = shared | (options or {})
        methods[method] = method_options(options, method_key, definitions["bounds"], set())
    columns = {role: given.get(role) for role in ("states", "actions", "episode", "by")}
    return {"columns": columns, "methods": methods}


def _needs_simulator(key: Key) -> bool:
    simulator = options_of(plugin_file("methods", key), "fit").get("simulator")
    return simulator is not None and simulator.required

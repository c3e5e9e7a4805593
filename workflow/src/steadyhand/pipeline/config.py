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
from steadyhand.pipeline.variants import Variant, expand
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
    _check_looks(config["looks"], config["studies"])
    config["logs"] = {
        name: _dataset(dataset, ["logs", name], definitions)
        | {"repair": dataset.get("repair", True)}
        | {"path": locate(dataset["path"], ["logs", name, "path"], config_files, config["results"])}
        for name, dataset in config["logs"].items()
    }
    experts = {study["task"]: None for study in config["studies"].values()} | config["experts"]
    config["experts"] = {
        task: _expert(options, ["experts", task], config_files, config["results"])
        for task, options in experts.items()
    }
    return config


def task_of(wildcards: Any, config: Settings) -> str:
    """The task that a job is about, or "" if it is about none."""
    study = config["studies"].get(wildcards.get("study"), {})
    return wildcards.get("task") or study.get("task", "")


def world_of(noise: Settings) -> Settings:
    """One of a study's noises, as `World.from_config` takes it."""
    return noise["process"] | ({"operator": noise["operator"]} if noise.get("operator") else {})


def _expert(
    given: Settings | None, key: Key, config_files: Sequence[Path], results: str
) -> Settings:
    if not given or "file" not in given:
        return expert_options(given, key)
    plugin_file("tasks", key)
    check(given["file"], {"type": "string"}, [*key, "file"])
    check(given.get("min_return", 0), {"type": "number"}, [*key, "min_return"])
    for name in given.keys() - {"file", "min_return"}:
        raise complaint([*key, name], "has no effect beside `file`, since nothing is trained")
    file = locate(given["file"], [*key, "file"], config_files, results)
    return {"file": file, "min_return": given.get("min_return")}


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
        variants, sweeps = expand(noise.get("methods", study["methods"]), methods_key)
        if (why := _no_known_memory(noise)) and "lag" not in noise:
            for each, (method, options, _) in variants.items():
                if takes(method, "horizon") and "horizon" not in options:
                    raise complaint(noise_key, f"{why}, so {each} needs a lag")
        noises[name] = _sorted(noise) | {
            "sizes": sorted(noise.get("sizes", study["sizes"])),
            "methods": {
                each: _study_method(variant, study["task"], definitions)
                for each, variant in variants.items()
            },
            "variants": _renamed(variants),
            "sweeps": sweeps,
        }
        if "baseline" in study:
            _check_baseline(study["baseline"], [*variants, *sweeps], [*key, "baseline"], name)
    del study["sizes"], study["methods"]
    return study | {"seeds": sorted(study["seeds"]), "noises": noises}


def _no_known_memory(noise: Settings) -> str | None:
    if any(noise["process"].get("ar", ())):
        return "AR noise never forgets"
    return "an operator changes what the log remembers" if noise.get("operator") else None


def _check_baseline(baseline: str, methods: list[str], key: Key, noise: str) -> None:
    if baseline not in methods:
        raise unknown([*key, baseline], f"method under the noise {noise}", methods)


def _study_method(variant: Variant, task: str, definitions: Settings) -> Settings:
    method, options, key = variant
    task_file = plugins("tasks")[task]
    if _needs_simulator(method) and not defines(task_file, "make_simulator"):
        raise complaint(key, f"needs a simulator, but the task {task} defines no make_simulator")
    if options.get("action_bounds") == "task":
        options = {name: value for name, value in options.items() if name != "action_bounds"}
        if bounds := literal(task_file, "ACTION_BOUNDS"):
            sides = [list(side) if isinstance(side, tuple) else side for side in bounds]
            options["action_bounds"] = sides
    return method_options(method, options, key, definitions["bounds"], {"simulator", "horizon"})


def _dataset(given: Settings, key: Key, definitions: Settings) -> Settings:
    shared = {"action_bounds": given["action_bounds"]} if "action_bounds" in given else {}
    default: Settings = {literal(FITTING, "DEFAULT_METHOD"): {}}
    variants, sweeps = expand(given.get("methods", default), [*key, "methods"])
    for name in sweeps:
        raise complaint([*key, "methods", name], "a grid's winner needs a task to validate on")
    methods = {}
    for name, (method, options, own_key) in variants.items():
        if _needs_simulator(method):
            raise complaint(own_key, "needs a simulator, which logs do not come with")
        options = shared | options
        methods[name] = method_options(method, options, own_key, definitions["bounds"], set())
    columns = {role: given.get(role) for role in ("states", "actions", "episode", "by")}
    # Each method is compared with cloning, under the options that it is fitted with.
    candidates = {name: {"method": variants[name][0], **methods[name]} for name in sorted(methods)}
    candidates.setdefault("tuned_bc", {"method": "tuned_bc", **shared})
    return {
        "columns": columns,
        "methods": methods,
        "variants": _renamed(variants),
        "candidates": candidates if given.get("compare", True) else {},
    }


def _renamed(variants: dict[str, Variant]) -> dict[str, str]:
    return {name: each.method for name, each in variants.items() if name != each.method}


def _needs_simulator(method: str) -> bool:
    simulator = options_of(plugins("methods")[method], "fit").get("simulator")
    return simulator is not None and simulator.required


def _check_looks(looks: Settings, studies: Settings) -> None:
    noises = [noise for study in studies.values() for noise in study["noises"].values()]
    names = {name for noise in noises for name in (*noise["methods"], *noise["sweeps"])}
    owners: dict[tuple[str, str], str] = {}
    for name, look in looks.items():
        if name not in (known := sorted({*names, *plugins("methods"), "expert"})):
            raise unknown(["looks", name], "method", known)
        for part, value in look.items():
            if (owner := owners.setdefault((part, value.lower()), name)) != name:
                raise complaint(["looks", name, part], f"{owner} has it already")

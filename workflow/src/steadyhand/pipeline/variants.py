"""A config's `methods`: plain ones, variants that name a `method`, and sweeps over a `grid`."""

from itertools import product
from typing import Any, NamedTuple

from steadyhand.pipeline.messages import Key, complaint
from steadyhand.pipeline.options import plugin_file, takes
from steadyhand.plugins import plugins

MAX_POINTS = 256  # Each is a training job for every noise and size.


class Variant(NamedTuple):
    method: str
    options: dict[str, Any]
    key: Key  # Where the config defines it.


def expand(given: dict[str, Any], key: Key) -> tuple[dict[str, Variant], dict[str, list[str]]]:
    """What is trained, by name, and for each sweep the names among which it chooses."""
    variants: dict[str, Variant] = {}
    sweeps = {}
    for name, settings in given.items():
        options = dict(settings or {})
        method, grid = options.pop("method", name), options.pop("grid", {})
        plugin_file("methods", [*key, name, *(["method", method] if method != name else [])])
        if name != method and name in (*plugins("methods"), "expert"):
            raise complaint([*key, name], f"a variant of {method} needs a name of its own")
        # Any method may be offered a shared option, but a sweep over one it ignores is a mistake.
        for option in {"horizon", "steps"} & set(grid):
            if not takes(method, option):
                raise complaint([*key, name, "grid", option], f"{method} has no such option")
        points = _points(name, grid, options, [*key, name, "grid"])
        variants |= {each: Variant(method, own, [*key, name]) for each, own in points.items()}
        if grid:
            sweeps[name] = sorted(points)
    return variants, sweeps


def _points(
    name: str, grid: dict[str, list[Any]], fixed: dict[str, Any], key: Key
) -> dict[str, dict[str, Any]]:
    """Named by their values, as in `near-horizon=1`, so that a new value renames no other."""
    points = {name: fixed}
    for option, values in sorted(grid.items()):
        if option in fixed:
            raise complaint([*key, option], "is also set outside the grid")
        if len(points) * len(values) > MAX_POINTS:
            raise complaint(key, f"has more than {MAX_POINTS} points")
        points = {
            f"{each}-{option}={value}": own | {option: value}
            for (each, own), value in product(points.items(), values)
        }
    return points

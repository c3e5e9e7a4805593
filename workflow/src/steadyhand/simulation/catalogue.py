"""Finding a task by name.

A task is a module in `steadyhand.tasks` that defines:

- `ACTION_BOUNDS`: the literal `(low, high)` to which it clips actions, or None.
- `EPISODE_STEPS`: the length at which an episode is cut off.
- `make_expert(seed, *, options...) -> Policy`.
- `make_env() -> gymnasium.Env`, or `make_fleet() -> Fleet` if it can step many episodes at once.
- Optionally `make_simulator() -> Simulator`, which DoubIL needs.
- Optionally `true_gain()`, if its expert is linear, which adds the metric `gain_error`.
"""

import pkgutil
from importlib import import_module
from types import ModuleType

from steadyhand import tasks
from steadyhand.errors import InputError


def task_names() -> list[str]:
    found = pkgutil.iter_modules(tasks.__path__)
    return sorted(module.name for module in found if not module.name.startswith("_"))


def load_task(name: str) -> ModuleType:
    if name not in task_names():
        raise InputError(f"unknown task {name!r}; choose from {', '.join(task_names())}")
    return import_module(f"steadyhand.tasks.{name}")

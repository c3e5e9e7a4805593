"""One file a task. docs/extending.md lists the names that each defines."""

from functools import partial

from steadyhand.plugins import load_plugin

load_task = partial(load_plugin, "tasks")

"""Demonstrations on disk, exactly as they are in memory."""

import os
from typing import Any

from steadyhand.demonstrations import Demonstrations
from steadyhand.files.tensors import Arrays, TensorFormat

FORMAT = TensorFormat("steadyhand demonstrations", version=2)
_ARRAYS = ("states", "actions", "lengths", "ticks", "observed")
_TEXTS = ("state_names", "action_names", "notes", "groups", "episode_names")


def save_demonstrations(demos: Demonstrations, path: str | os.PathLike[str]) -> None:
    """Write one safetensors file. Equal demonstrations give equal bytes."""
    arrays = {name: getattr(demos, name) for name in _ARRAYS if getattr(demos, name) is not None}
    fields = {name: getattr(demos, name) for name in (*_TEXTS, "step_seconds")}
    if not demos.episode_names:
        del fields["episode_names"]
    FORMAT.save(path, arrays, fields)


def load_demonstrations(path: str | os.PathLike[str]) -> Demonstrations:
    return FORMAT.load(path, _build)


def _build(arrays: Arrays, fields: dict[str, Any]) -> Demonstrations:
    fields |= {name: tuple(fields.get(name, ())) for name in _TEXTS}
    fields |= arrays
    return Demonstrations(**fields)

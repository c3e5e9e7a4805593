"""Demonstrations on disk, exactly as they are in memory."""

import os

from steadyhand.demonstrations import Demonstrations
from steadyhand.files.tensors import Arrays, TensorFormat

FORMAT = TensorFormat("steadyhand demonstrations", version=1)
_ARRAYS = ("states", "actions", "lengths")
_TEXTS = ("state_names", "action_names", "notes")


def save_demonstrations(demos: Demonstrations, path: str | os.PathLike[str]) -> None:
    """Write one safetensors file. Equal demonstrations give equal bytes."""
    arrays = {name: getattr(demos, name) for name in _ARRAYS}
    FORMAT.save(path, arrays, {name: getattr(demos, name) for name in _TEXTS})


def load_demonstrations(path: str | os.PathLike[str]) -> Demonstrations:
    return FORMAT.load(path, _build)


def _build(arrays: Arrays, fields: dict[str, list[str]]) -> Demonstrations:
    return Demonstrations(
        arrays["states"],
        arrays["actions"],
        arrays["lengths"],
        **{name: tuple(fields[name]) for name in _TEXTS},
    )

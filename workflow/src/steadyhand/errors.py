"""The error that blames the input, as opposed to a bug."""

from collections.abc import Iterator
from contextlib import contextmanager

_EXTRAS = {
    "gymnasium": "gym",
    "mujoco": "locomotion",
    "onnx": "onnx",
    "onnxruntime": "onnx",
    "torch": "torch",
}


class InputError(ValueError):
    """A file, array or option cannot be used. The message is one line and names the cause."""


@contextmanager
def naming_extras(user: str) -> Iterator[None]:
    """Where the block lacks an optional package, say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if not (extra := _EXTRAS.get(error.name or "")):
            raise
        advice = f'in a clone, pip install ".[{extra}]"'
        raise InputError(f"{user} needs {error.name}: {advice}") from None

"""The error that blames the input, as opposed to a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, array or option cannot be used. The message is one line and names the cause."""


@contextmanager
def naming_extras(user: str) -> Iterator[None]:
    """Where the block lacks an optional package, say what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (extra := error.name) not in ("onnx", "torch"):
            raise
        raise InputError(f'{user} needs {extra}: in a clone, pip install ".[{extra}]"') from None

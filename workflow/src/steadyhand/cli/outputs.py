"""Checking where a command will write, before it does any work."""

import os
import tempfile
from pathlib import Path

from steadyhand.errors import InputError

# What a command may write into a folder of logs: no reader takes these for logs there.
_NOT_LOGS = (".safetensors", ".html", ".onnx")


def checked_output(output: Path, *inputs: Path) -> Path:
    """The file to write, with links followed. Raises if that would harm an input, or would fail."""
    target = Path(os.path.realpath(output))
    if output.exists() and not output.is_file():
        raise InputError(f"{output}: is a folder or a device; name a file to write")
    for source in inputs:
        if source.is_dir() and _touches(target, source):
            raise InputError(f"{output}: lies among the input logs in {source}; write elsewhere")
        if source.exists() and target.exists() and target.samefile(source):
            raise InputError(f"{output}: would overwrite the input {source}; write elsewhere")
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"{output}: cannot write in {target.parent}: {error.strerror}") from error
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{output}: is read-only")
    return target


def _touches(target: Path, folder: Path) -> bool:
    """Whether the target lies in the folder, or in anything that a link there points to."""
    paths = [path for path in folder.rglob("*") if path.suffix.lower() not in _NOT_LOGS]
    places = {os.path.realpath(path) for path in (folder, *paths)}
    if target.suffix.lower() in _NOT_LOGS:
        return str(target) in places
    return any(str(path) in places for path in (target, *target.parents))

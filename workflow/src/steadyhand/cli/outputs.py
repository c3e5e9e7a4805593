"""Checking where a command will write, before it does any work."""

import os
import sys
import tempfile
from pathlib import Path

from steadyhand.errors import InputError
from steadyhand.files.atomic import FileKind, checked_target, standard_stream

# What a command may write into a folder of logs: no reader takes these for logs there.
_NOT_LOGS = (".safetensors", ".html", ".onnx")


def checked_output(output: Path, *inputs: Path, kind: FileKind) -> Path:
    """The path to save to. Raises if that would harm an input or another kind of file, or fail.

    Every command calls this first. `-` is standard output, and messages then go to standard error.
    """
    output = Path("/dev/stdout") if output == Path("-") else output
    target = Path(os.path.realpath(output))
    for source in inputs:
        if source.is_dir() and _touches(target, source):
            raise InputError(f"{output}: lies among the input logs in {source}; write elsewhere")
        if source.exists() and target.exists() and target.samefile(source):
            raise InputError(f"{output}: would overwrite the input {source}; write elsewhere")
    if stream := standard_stream(output):
        sys.stdout = sys.stderr if stream == 1 else sys.stdout  # `main` puts it back.
        return output
    checked_target(output, kind)
    try:
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"{output}: cannot write in {target.parent}: {error.strerror}") from error
    return output


def _touches(target: Path, folder: Path) -> bool:
    """Whether the target lies in the folder, or in anything that a link there points to."""
    paths = [path for path in folder.rglob("*") if path.suffix.lower() not in _NOT_LOGS]
    places = {os.path.realpath(path) for path in (folder, *paths)}
    if target.suffix.lower() in _NOT_LOGS:
        return str(target) in places
    return any(str(path) in places for path in (target, *target.parents))

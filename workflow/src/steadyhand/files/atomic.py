"""Writing a file so that no reader ever sees half of it, and no other kind of file is lost."""

import os
import re
import shutil
import signal
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from steadyhand.errors import InputError

# Extensions that promise a format. Any other, such as that of `policy.v2`, promises nothing.
_FORMATS = re.compile(
    r"\.(csv|tsv|txt|gz|zip|parquet|pq|arrow|feather|h5|hdf5?|np[yz]|mat|zarr|xlsx?|json|ya?ml|py"
    r"|safetensors|onnx|pth?|pkl|html?|md|pdf|png|svg)"
)


@dataclass(frozen=True)
class FileKind:
    name: str
    suffixes: tuple[str, ...]
    start: bytes  # A pattern for how such a file starts.
    container: bytes = b"(?!)"  # The same for a format that other kinds of file share with it.

    def check(self, path: Path) -> None:
        """Refuse a name that promises another format, and a file that holds something else."""
        is_named_so = path.suffix.lower() in self.suffixes
        if not is_named_so and _FORMATS.fullmatch(path.suffix.lower()):
            endings = " or ".join(self.suffixes)
            raise InputError(f"{path}: the name of a {self.name} file ends in {endings}")
        if not path.is_file():
            return
        with path.open("rb") as file:
            start = file.read(4096)
        is_foreign = not is_named_so or re.match(self.container, start, re.DOTALL)
        if start and is_foreign and not re.match(self.start, start, re.DOTALL):
            raise InputError(f"{path}: exists, and is no {self.name} file; write elsewhere")


def tensor_file(name: str) -> FileKind:
    header = rb'.{8}\{"'
    return FileKind(name, (".safetensors",), header + b'.*?"%b"' % name.encode(), header)


POLICY = tensor_file("steadyhand policy")
PAGE = FileKind("web page", (".html", ".htm"), rb"(?i)\s*<(!doctype )?html")
ONNX = FileKind("ONNX", (".onnx",), rb"\x08.\x12.steadyhand")


def standard_stream(path: Path) -> int | None:
    """The descriptor of standard output or error, if the path leads to one."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def checked_target(path: Path, kind: FileKind | None) -> Path:
    """The file that writing to `path` would replace, with links followed."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise InputError(f"{path}: is a folder or a device; name a file to write")
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"{path}: is read-only")
    if kind:
        kind.check(path)
        kind.check(target)
    return target


@contextmanager
def atomic_path(path: str | os.PathLike[str], kind: FileKind | None = None) -> Iterator[Path]:
    """Yield a scratch path, with the same suffix, that replaces `path` if the block succeeds.

    Pass `kind` wherever a user chose the path. Standard output is written to, not replaced.
    """
    path = Path(path)
    stream = standard_stream(path)
    target = Path(tempfile.gettempdir(), path.name) if stream else checked_target(path, kind)
    scratch = target.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    with _removing(scratch):
        if stream or target.exists():
            scratch.touch(0o600)  # Private until it takes over the old file's permissions.
        yield scratch
        with scratch.open("rb+") as written:
            if stream:
                with open(stream, "wb", closefd=False) as output:
                    shutil.copyfileobj(written, output)
                return
            os.fsync(written.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(target, scratch)
        scratch.replace(target)


@contextmanager
def _removing(scratch: Path) -> Iterator[None]:
    """Remove the file afterwards, even on SIGTERM, which would otherwise skip `finally`."""

    def terminate(*_: object) -> None:
        scratch.unlink(missing_ok=True)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    is_unhandled = signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    if handles := is_unhandled and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        scratch.unlink(missing_ok=True)
        if handles:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

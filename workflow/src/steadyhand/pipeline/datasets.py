"""What the launcher needs to know of a user's logs, without reading them."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from steadyhand.pipeline.messages import Key, complaint


def locate(typed: str, key: Key, config_files: Sequence[Path], results: str) -> str:
    """A relative path may start at the working directory or at the config file."""
    starts = dict.fromkeys([Path.cwd(), *(Path(file).resolve().parent for file in config_files)])
    candidates = (start / os.path.expanduser(typed) for start in starts)
    found = {path.resolve(): path for path in candidates if path.exists()}
    if not found:
        raise complaint(key, f"there is no {typed!r}, seen from {' or '.join(map(str, starts))}")
    if len(found) > 1:
        raise complaint(key, f"could be {' or '.join(map(str, found))}; write the full path")
    [(real, path)] = found.items()
    if Path(results).resolve().is_relative_to(real):
        raise complaint(key, "holds the results folder, whose files would be read as logs")
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@cache
def _files(path: str) -> list[tuple[str, int, int]]:
    root = Path(path)
    found = {".": root} if root.is_file() else {}
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        files = (Path(folder, name) for name in names if not name.startswith("."))
        found |= {str(file.relative_to(root)): file for file in files if file.exists()}
    statuses = {name: file.stat() for name, file in sorted(found.items())}
    return [(name, status.st_size, status.st_mtime_ns) for name, status in statuses.items()]


def fingerprint(path: str) -> str:
    """Changes with any file's name, size or time. A folder's own time misses edits inside it."""
    return hashlib.sha256(ascii(_files(path)).encode()).hexdigest()[:16]


def megabytes(path: str) -> float:
    return sum(size for _, size, _ in _files(path)) / 1e6

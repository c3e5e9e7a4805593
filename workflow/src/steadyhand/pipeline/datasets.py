"""What the launcher needs to know of a user's logs, without reading them."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from steadyhand.pipeline.messages import Key, complaint
from steadyhand.readers.listing import format_of, list_folder

# Bytes in memory for each on disk. Rounded numbers grew 1.7 times from CSV, and 9 from Parquet.
GROWTH = {".csv": 2, ".tsv": 2, ".txt": 2, ".safetensors": 1}
PACKED = 10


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


@cache
def log_megabytes(path: str) -> float:
    """A generous guess at the size of the logs' numbers in memory. Files beside them count nil."""
    try:
        is_one = not Path(path).is_dir() or format_of(Path(path))
        logs = [Path(path)] if is_one else list_folder(Path(path))[0]
        sizes = [
            size * GROWTH.get(log.suffix.lower(), PACKED)
            for log in logs
            for _, size, _ in _files(str(log))  # A Zarr store is a folder.
        ]
    except OSError:
        return 0  # The job that reads them says what is wrong.
    return sum(sizes) / 1e6

"""Finding the log files at a path, and the format of each."""

import os
import re
from importlib import import_module
from pathlib import Path

import pandas as pd

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.formats import in_memory, lerobot
from steadyhand.readers.listing import format_of, list_folder
from steadyhand.readers.log_file import Caution, LogFile, blaming

_READABLE = "steadyhand reads CSV, Parquet, Arrow, HDF5, npz, Zarr and MATLAB, and folders of them"
_CONVERSIONS = {
    r"\.(pkl|pickle|pt|pth)$": "a pickle can run code, so it is never opened; if you trust it, "
    "load it yourself and save its arrays with numpy.savez",
    r"\.(mcap|bag|db3)$": "MCAP and rosbag files hold topics at different rates; read the state's "
    "and the action's with the `rosbags` package, join them by time and save one CSV",
    r"\.tfrecord": "RLDS needs TensorFlow; load it with tensorflow_datasets, and save the steps' "
    "`observation`, `action` and `is_last` with numpy.savez",
}


def discover(source: str | os.PathLike[str] | pd.DataFrame) -> dict[str, LogFile]:
    """Each log file's description, under a short name."""
    if isinstance(source, pd.DataFrame):
        with blaming(name := Path("the DataFrame")):
            return {str(name): in_memory.Frame(name, source)}
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"logs are a path or a pandas DataFrame, not a {type(source).__name__}")
    with blaming(path := Path(source).expanduser()):
        if not path.exists():
            raise InputError("no such file or folder")
        is_one = not path.is_dir() or format_of(path)
    if is_one:
        return {path.name: _describe(path)}
    if (path / lerobot.INFO).exists():
        with blaming(path / lerobot.INFO):
            _check_contents(path / lerobot.INFO)
            dataset = lerobot.Dataset(path)
        return dataset.annotate(_describe_all(path, dataset.paths))
    with blaming(path):
        logs, others = _logs_in(path)
    first, *_ = (files := _describe_all(path, logs)).values()
    first.notes.append(f"Files: {names.listing(files, 10, 'files')}.")
    if others:
        first.notes.append(Caution(f"Files not read: {names.listing(others, 10, 'files')}."))
    return files


def _describe_all(folder: Path, paths: list[Path]) -> dict[str, LogFile]:
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: _describe(by_name[name]) for name in sorted(by_name, key=names.natural)}


def _describe(path: Path) -> LogFile:
    with blaming(path):
        if not path.is_dir():
            _check_contents(path)
        if (name := format_of(path)) is None:
            raise InputError(_conversion([path.name]) or f"unknown file type; {_READABLE}")
        return import_module(f"steadyhand.readers.formats.{name}").describe(path)


def _conversion(files: list[str]) -> str | None:
    listing = "\n".join(files).lower()
    return next((how for end, how in _CONVERSIONS.items() if re.search(end, listing, re.M)), None)


def _check_contents(path: Path) -> None:
    if not path.is_file():
        raise InputError("is a broken link, a pipe or a device, not a file")
    with path.open("rb") as file:
        if not (start := file.read(64)):
            raise InputError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("is a Git LFS placeholder, not the data; run `git lfs pull`")


def _logs_in(root: Path) -> tuple[list[Path], list[str]]:
    """The logs in the folder and in all those below, and the names of the other files."""
    logs, others, folders = list_folder(root)
    marks = lerobot.INFO, "data/metadata.json"  # The second is Minari's.
    if sets := [str(f) for f in folders[1:] if any((f / mark).exists() for mark in marks)]:
        raise InputError(f"holds whole data sets; name one of them: {names.listing(sets)}")
    if not logs:
        raise InputError(_conversion(others) or f"the folder holds no logs; {_READABLE}")
    if len(examples := {format_of(path): path.name for path in reversed(logs)}) > 1:
        listing = ", ".join(examples.values())
        raise InputError(f"the folder mixes formats ({listing}); keep one, or name a file")
    return logs, others

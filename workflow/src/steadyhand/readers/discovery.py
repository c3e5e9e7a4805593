"""Finding the log files at a path, and the format of each."""

import os
from importlib import import_module
from pathlib import Path

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.formats import lerobot
from steadyhand.readers.log_file import LogFile, blaming

# Each module in `formats` has `describe(path)`, and is imported only when it is needed.
FORMATS = {
    "delimited": (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".txt"),
    "columnar": (".parquet", ".pq", ".arrow", ".feather"),
    "hdf5": (".hdf5", ".h5", ".hdf"),
    "npz": (".npz",),
    "native": (".safetensors",),
}
_READABLE = "steadyhand reads CSV, TSV, Parquet, Arrow, HDF5 and npz files, and folders of them"


def discover(path: Path) -> dict[str, LogFile]:
    """Each log file's description, under a short name."""
    with blaming(path):
        if not path.exists():
            raise InputError("no such file or folder")
        is_folder = path.is_dir()
    if not is_folder:
        return {path.name: _describe(path)}
    info = path / lerobot.INFO
    if not info.exists():
        with blaming(path):
            paths = _logs_in(path)
        return _describe_all(path, paths)
    with blaming(info):
        _check_contents(info)
        dataset = lerobot.Dataset(path)
    files = _describe_all(path, dataset.paths)
    for file in files.values():
        dataset.name_entries(file)
    return files


def _describe_all(folder: Path, paths: list[Path]) -> dict[str, LogFile]:
    by_name = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: _describe(by_name[name]) for name in sorted(by_name, key=names.natural)}


def _describe(path: Path) -> LogFile:
    with blaming(path):
        _check_contents(path)
        if path.suffix.lower() in (".pkl", ".pickle", ".pt", ".pth"):
            raise InputError(f"a pickle can run code, so it is never opened; {_READABLE}")
        if (name := _format_of(path)) is None:
            raise InputError(f"unknown file type; {_READABLE}")
        return import_module(f"steadyhand.readers.formats.{name}").describe(path)


def _format_of(path: Path) -> str | None:
    return next((name for name, ends in FORMATS.items() if path.name.lower().endswith(ends)), None)


def _check_contents(path: Path) -> None:
    if not path.is_file():
        raise InputError("is a broken link, a pipe or a device, not a file")
    with path.open("rb") as file:
        start = file.read(64)
    if not start:
        raise InputError("the file is empty")
    if start.startswith(b"version https://git-lfs"):
        raise InputError("is a Git LFS placeholder, not the data; run `git lfs pull`")


def _logs_in(folder: Path) -> list[Path]:
    """The logs directly in the folder or, if there are none, those in the folders below."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # In a folder, a .txt file is a README and a .safetensors file a policy.
        skipped = (".txt", ".safetensors")
        paths = (Path(parent, name) for name in files if not name.startswith((".", "~$")))
        found += [path for path in paths if _format_of(path) and path.suffix.lower() not in skipped]
        if found and parent == str(folder):
            break
    if not found:
        raise InputError(f"the folder holds no logs; {_READABLE}")
    examples = {_format_of(path): path.name for path in sorted(found, reverse=True)}
    if len(examples) > 1:
        raise InputError(
            f"the folder mixes formats ({', '.join(examples.values())}); keep one, or name a file"
        )
    return found


def _raise(error: OSError) -> None:
    raise error

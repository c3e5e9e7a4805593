"""Zarr, as a folder or a zip file, as Diffusion Policy and UMI store their demonstrations."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import zarr

from steadyhand.errors import InputError
from steadyhand.readers.formats.arrays import arrange
from steadyhand.readers.log_file import LogFile


def describe(path: Path) -> LogFile:
    if path.is_dir():
        files = [file.relative_to(path).as_posix() for file in path.rglob("*zarr*")]
    else:
        with ZipFile(path) as archive:
            files = archive.namelist()
    nodes = {file.rpartition("/")[0] for file in files if file.endswith(("/.zarray", "/zarr.json"))}
    if not (keys := sorted(nodes - {node.rpartition("/")[0] for node in nodes})):
        raise InputError("holds no Zarr arrays; if it is an archive of other logs, unpack it")

    @contextmanager
    def opener() -> Iterator[dict[str, Any]]:
        kind = zarr.storage.LocalStore if path.is_dir() else zarr.storage.ZipStore
        with closing(kind(path, read_only=True)) as store:
            arrays = {}
            for key in keys:
                with suppress(ValueError):  # Images often need codecs that are not installed.
                    arrays[key] = zarr.open_array(store, path=key, mode="r")
            # One of Zarr's codecs unpickles.
            yield {k: a for k, a in arrays.items() if "Pickle" not in f"{a.filters}{a.compressors}"}

    return arrange(path, opener, keys)

"""NumPy's npz, including that of the `imitation` library. Pickled entries are never read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from steadyhand.readers.formats.arrays import Header, arrange
from steadyhand.readers.log_file import LogFile


class _Entry:
    """An array whose header has been read. `numpy.load` offers only the whole array."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        with archive.open(name) as file:
            is_first_version = npy.read_magic(file) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            self.shape, _, self.dtype = read(file)

    def __getitem__(self, index: tuple[()]) -> np.ndarray:
        with self.archive.open(self.name) as file:
            return npy.read_array(file, allow_pickle=False)[index]


@contextmanager
def _open(path: Path) -> Iterator[dict[str, _Entry]]:
    with ZipFile(path) as archive:
        members = [name for name in archive.namelist() if name.endswith(".npy")]
        yield {name.removesuffix(".npy"): _Entry(archive, name) for name in members}


def describe(path: Path) -> LogFile:
    with _open(path) as entries:
        headers = {key: Header.of(entry, objects="pickle") for key, entry in entries.items()}
    return arrange(path, _open, headers)

"""NumPy's npz, including that of the `imitation` library. Pickled entries are never read."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy

from steadyhand.readers.formats.arrays import arrange
from steadyhand.readers.log_file import LogFile


class _Entry:
    """An array that is read some rows at a time. `numpy.load` offers only the whole."""

    def __init__(self, file: IO[bytes]) -> None:
        is_first_version = npy.read_magic(file) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        self.shape, self.is_by_column, self.dtype = read(file)
        self.file, self.start = file, file.tell()
        self.chunks = self.shape if self.is_by_column else None

    def __getitem__(self, index: tuple[slice, ...]) -> np.ndarray:
        first, stop, _ = (*index, slice(None))[0].indices(self.shape[0])
        row = math.prod(self.shape[1:]) * self.dtype.itemsize
        self.file.seek(self.start + first * row)
        values = np.frombuffer(self.file.read((stop - first) * row), self.dtype)
        shape = stop - first, *self.shape[1:]
        return values.reshape(shape, order="F" if self.is_by_column else "C")[:, *index[1:]]


def describe(path: Path) -> LogFile:
    @contextmanager
    def opener() -> Iterator[dict[str, _Entry]]:
        with ZipFile(path) as archive:
            members = [name for name in archive.namelist() if name.endswith(".npy")]
            yield {name.removesuffix(".npy"): _Entry(archive.open(name)) for name in members}

    with opener() as entries:
        return arrange(path, opener, list(entries))

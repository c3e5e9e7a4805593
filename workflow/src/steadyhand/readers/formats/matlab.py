"""MATLAB files: arrays, or a cell or struct for each episode. Version 7.3 is HDF5."""

import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.io import matlab

from steadyhand.errors import InputError
from steadyhand.readers import limits, names
from steadyhand.readers.formats.arrays import arrange
from steadyhand.readers.log_file import LogFile


def describe(path: Path) -> LogFile:
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            found = dict(_flatten("", file, file))
            _check(sum(array.nbytes for array in found.values()), [a.shape for a in found.values()])
            arrays = {key: array[()].T for key, array in found.items()}
    else:
        _check(_expanded_bytes(path), [shape for _, shape, _ in matlab.whosmat(path)])
        arrays = dict(_flatten("", matlab.loadmat(path), None))
    named = [(key.rpartition("/")[2].lower(), array.shape) for key, array in arrays.items()]
    main = [(name, shape) for name, shape in named if name in names.ROLE] or named
    if any(name in names.ROLE and shape[2:] > (min(shape),) for name, shape in main):
        raise InputError("cannot tell the axes apart; permute them to (episodes, steps, columns)")
    # Time may run down or across. It is the axis that differs between episodes, or the longer.
    matrices = [(name, shape) for name, shape in main if len(shape) == 2 and min(shape)]
    down, across = (
        (len({(name, s[axis]) for name, s in matrices}), sum(s[axis] for _, s in matrices))
        for axis in (0, 1)
    )
    is_across = across > down
    for key, array in arrays.items():
        if array.ndim == 2 and array.size:
            array = array.T if (array.shape[0] == 1 if 1 in array.shape else is_across) else array
            arrays[key] = array[:, 0] if array.shape[1] == 1 else array
    if not arrays:
        raise InputError("holds no numeric arrays; save a MATLAB table with writetable")
    return arrange(path, lambda: nullcontext(arrays), list(arrays))


def _check(size: int, shapes: list[tuple[int, ...]]) -> None:
    limits.check("bytes of a MATLAB file", size, limits.MAX_MATLAB_BYTES)
    limits.check_size(max((length for shape in shapes for length in shape), default=0), 1)


def _expanded_bytes(path: Path) -> int:
    """Each variable is a type, a length and data. Type 15 holds another such, compressed."""
    total = 0
    with path.open("rb") as file:
        tag = np.dtype("<u4" if file.read(128).endswith(b"IM") else ">u4")
        while len(start := file.read(1024)) > 8:
            kind, length = np.frombuffer(start[:8], tag).tolist()
            inner = zlib.decompressobj().decompress(start[8:], 8) if kind == 15 else start[:8]
            total += int(np.frombuffer(inner, tag)[1])
            file.seek(8 + length - len(start), 1)
    return total


def _flatten(key: str, node: Any, file: Any) -> Iterator[tuple[str, Any]]:
    """`demos(2).obs` gives `demos/2/obs`, and `obs{2}` gives `2/obs`."""
    if isinstance(node, dict | h5py.Group | np.void):
        for name in node.dtype.names or () if isinstance(node, np.void) else node:
            if not name.startswith(("#", "__")):
                yield from _flatten(f"{key}/{name}".lstrip("/"), node[name], file)
    elif isinstance(node, np.ndarray | h5py.Dataset) and node.dtype.kind in "OV":
        parent, slash, name = key.rpartition("/")
        for number, cell in enumerate(node[()].ravel(), 1):
            cell = file[cell] if file else cell
            if getattr(cell, "dtype", np.dtype("V")).kind != "V":
                yield from _flatten(f"{parent}{slash}{number}/{name}", cell, file)
            else:
                yield from _flatten(f"{key}/{number}" if node.size > 1 else key, cell, file)
    elif isinstance(node, np.ndarray | h5py.Dataset):
        hints = getattr(node, "attrs", {})
        if hints.get("MATLAB_empty"):  # Such an array holds its own shape.
            yield key, np.empty((0, 0))
        elif node.dtype.kind in "biuf" and hints.get("MATLAB_class") != b"char":
            yield key, node

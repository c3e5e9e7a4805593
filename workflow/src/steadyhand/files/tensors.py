"""Named arrays and JSON fields in one versioned, checksummed safetensors file.

The layout is an 8-byte length, a JSON header and the raw arrays. It is spelled out here because a
robot must load a policy with NumPy alone, and because the safetensors package writes metadata in
random order, which would make equal files differ.
"""

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from steadyhand.errors import InputError
from steadyhand.files.atomic import atomic_path, tensor_file

Arrays = dict[str, np.ndarray]
_DTYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "BOOL": "?"}
_CODES = {np.dtype(dtype): code for code, dtype in _DTYPES.items()}


@dataclass(frozen=True)
class TensorFormat:
    """One kind of file. Raise `version` when older code would misread what `save` writes."""

    name: str
    version: int

    def save(self, path: str | os.PathLike[str], arrays: Arrays, fields: dict[str, Any]) -> None:
        # Widest type first, so that every array starts on a multiple of its item size.
        ordered = sorted(arrays.items(), key=lambda item: (-item[1].itemsize, item[0]))
        text = plain_json(fields)
        metadata = {
            "format": self.name,
            "format_version": str(self.version),
            "fields": text,
            "sha256": _checksum(arrays, text),
        }
        header: dict[str, Any] = {"__metadata__": metadata}
        end = 0
        for name, array in ordered:
            start, end = end, end + array.nbytes
            code = _CODES[array.dtype]
            header[name] = {"dtype": code, "shape": array.shape, "data_offsets": [start, end]}
        encoded = json.dumps(header, separators=(",", ":")).encode()
        encoded += b" " * (-len(encoded) % 8)
        with atomic_path(path, tensor_file(self.name)) as scratch, scratch.open("wb") as file:
            file.write(len(encoded).to_bytes(8, "little") + encoded)
            file.writelines(np.ascontiguousarray(array).data for _, array in ordered)

    def load[T](self, path: str | os.PathLike[str], build: Callable[[Arrays, Any], T]) -> T:
        """`build(arrays, fields)`, with every failure turned into an error that names the file."""
        try:
            return build(*self._read(Path(path)))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: damaged, or not a {self.name} file") from error

    def _read(self, path: Path) -> tuple[Arrays, Any]:
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            if header_size > path.stat().st_size:
                raise ValueError("the header runs past the end of the file")
            header = json.loads(file.read(header_size))
            metadata = header.pop("__metadata__")
            if metadata["format"] != self.name:
                raise InputError(f"holds the format {metadata['format']!r}, not {self.name!r}")
            if int(metadata["format_version"]) > self.version:
                raise InputError(
                    f"format version {metadata['format_version']} is newer than this steadyhand "
                    f"reads ({self.version}); upgrade steadyhand"
                )
            data = np.fromfile(file, dtype=np.uint8)
        arrays = {
            name: data[slice(*entry["data_offsets"])]
            .view(_DTYPES[entry["dtype"]])
            .reshape(entry["shape"])
            for name, entry in header.items()
        }
        if _checksum(arrays, metadata["fields"]) != metadata["sha256"]:
            raise InputError("damaged: the contents do not match their checksum")
        return arrays, json.loads(metadata["fields"])


def plain_json(value: Any) -> str:
    """JSON that is the same for equal values, with NumPy's numbers written as Python's."""
    return json.dumps(value, sort_keys=True, default=lambda numbers: numbers.tolist())


def _checksum(arrays: Arrays, text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{_CODES[array.dtype]}{list(array.shape)}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()

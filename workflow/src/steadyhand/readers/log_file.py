"""What every format provides: a description that costs little, then the columns asked for."""

import math
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.limits import MAX_COLUMNS

Kind = Literal["number", "text", "image", "pickle", "other"]


@dataclass(frozen=True)
class Field:
    """One column of a table, or one array of a file."""

    key: str
    kind: Kind
    shape: tuple[int, ...] = ()  # Of one row.
    labels: tuple[str, ...] = ()  # Of the entries of one row, if the file names them.

    @classmethod
    def of_numbers(cls, key: str, shape: tuple[int, ...], is_bytes: bool = False) -> "Field":
        """Numbers, unless their shape, type or name gives them away as an image."""
        size = math.prod(shape)
        axes = sum(length > 1 for length in shape)
        looks_like_image = is_bytes or not names.IMAGE.isdisjoint(names.words(key))
        most = 16 if looks_like_image else 128 if axes == 2 else MAX_COLUMNS
        if size == 0:
            return cls(key, "other")
        return cls(key, "image" if axes > 2 or size > most else "number", shape)

    @property
    def width(self) -> int:
        return math.prod(self.shape)

    @property
    def columns(self) -> list[str]:
        if self.labels:
            return [f"{self.key}.{label}" for label in self.labels]
        return [f"{self.key}_{entry}" for entry in range(self.width)] if self.shape else [self.key]


@dataclass(frozen=True)
class Request:
    """Which keys to load, and how."""

    numbers: Sequence[str]
    labels: Sequence[str]  # Episode ids, which stay as they are written.
    anchor: str  # The key that has one row a step. Others may add a final state to each episode.


@dataclass
class Table:
    """Loaded columns of equal length. Numbers that did not parse are left as Python objects."""

    numbers: dict[str, np.ndarray]
    labels: dict[str, np.ndarray] = field(default_factory=dict)
    episodes: np.ndarray | None = None  # Each row's episode, where the layout itself gives it.
    notes: list[str] = field(default_factory=list)


class LogFile(ABC):
    """A constructor reads headers only, and leaves no file open."""

    fields: dict[str, Field]
    layout: str | None = None  # How the file marks episodes, if not by a column.

    def __init__(self, path: Path) -> None:
        self.path = path

    @abstractmethod
    def count_rows(self, key: str) -> int:
        """The number of rows, or a close upper bound."""

    @abstractmethod
    def load(self, request: Request) -> Table: ...

    def locate(self, row: int) -> str:
        """Where a loaded row lies in the file, in parentheses, if that helps to find it."""
        return "" if self.layout else f" (row {row} of the file)"


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put the file's name on every complaint about it, ours or a library's."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except PermissionError as error:
        raise InputError(f"{path}: permission denied") from error
    except (
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: truncated, damaged or in another format ({cause})") from error

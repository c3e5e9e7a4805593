"""What every format provides: a description that costs little, then the columns asked for."""

import csv
import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from steadyhand.errors import InputError
from steadyhand.readers import limits, names

Kind = Literal["number", "text", "image", "pickle", "other"]
_DAMAGE = EOFError, KeyError, OSError, RuntimeError, ValueError, BadZipFile, csv.Error, zlib.error


class Caution(str):
    """A note on something that the user may not want. It is logged as a warning."""


class Column(NamedTuple):
    name: str
    key: str
    entry: int  # Its place in a row of the field.


@dataclass
class Field:
    """One column of a table, or one array of a file."""

    key: str
    kind: Kind
    shape: tuple[int, ...] = ()  # Of one row.
    labels: tuple[str, ...] = ()  # Of the entries of one row, if the file names them.
    unit: str = ""
    rows: int = field(default=0, compare=False)  # Where the fields of a file can differ in this.

    @classmethod
    def of_numbers(cls, key: str, shape: tuple[int, ...], is_bytes: bool = False) -> Field:
        """Numbers, unless their shape, type or name gives them away as an image."""
        axes = [length for length in shape if length > 1]
        is_grid = len(axes) > 2 or (len(axes) == 2 and min(axes) >= 16)
        looks_like_image = is_bytes or not names.IMAGE.isdisjoint(names.words(key))
        is_image = is_grid or math.prod(shape) > (16 if looks_like_image else limits.MAX_COLUMNS)
        return cls(key, "other" if 0 in shape else "image" if is_image else "number", shape)

    @property
    def width(self) -> int:
        return math.prod(self.shape)

    @property
    def columns(self) -> list[Column]:
        ends = [f".{label}" for label in self.labels] or [f"_{n}" for n in range(self.width)]
        titles = [self.key + end for end in ends] if self.shape else [self.key]
        return [Column(title, self.key, entry) for entry, title in enumerate(titles)]


class Request(NamedTuple):
    numbers: dict[str, list[int]]  # For each key, the entries to load.
    labels: list[str]  # Episode ids, which stay as they are written.
    anchor: str  # The key that has one row a step. Others may add a final state to each episode.


class Loaded(NamedTuple):
    """Arrays of (rows, entries asked for). What did not parse is left as Python objects."""

    numbers: dict[str, np.ndarray]
    labels: dict[str, np.ndarray]
    episodes: np.ndarray | None = None  # Each row's episode, where the layout itself gives it.


class LogFile(ABC):
    """A constructor reads headers only, and leaves no file open."""

    fields: dict[str, Field]
    layout: str | None = None  # How the file marks episodes, if not by a column.
    has_splits = False  # Whether the layout's parts, such as `train`, may each hold many episodes.
    fps: float | None = None
    promised_episodes = 0  # In the whole data set, if its description says.

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []

    @abstractmethod
    def count_rows(self, key: str, columns: int) -> int:
        """About how many rows there are. Counting may stop once they exceed the limits."""

    @abstractmethod
    def load(self, request: Request) -> Loaded: ...

    def locate(self, row: int) -> str:
        """Where a loaded row lies in the file, in parentheses, if that helps to find it."""
        return "" if self.layout else f" (row {row} of the file)"


def as_floats(values: np.ndarray) -> np.ndarray:
    """An empty cell gives NaN, and text that is no number gives infinity."""
    if values.dtype.kind in "biufmM":
        return values.astype(np.float64, copy=False)
    cells = pd.Series(values, dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64)
    return np.where(np.isnan(numbers) & cells.notna(), np.inf, numbers)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Put the file's name on every complaint about it, ours or a library's."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except PermissionError as error:
        raise InputError(f"{path}: permission denied, or open in another program") from error
    except _DAMAGE as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: truncated, damaged or in another format ({cause})") from error

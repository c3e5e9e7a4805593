"""Named arrays, in HDF5 or npz: the four ways in which people lay episodes out in them."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.formats.final_states import check_length, step_rows
from steadyhand.readers.limits import MAX_ROWS
from steadyhand.readers.log_file import Field, Kind, LogFile, Request, Table

_LENGTHS = re.compile("(episode|ep|traj|trajectory|seq|path)?(lengths?|lens)")
_BORDERS = re.compile("indices|episode(ends|starts)")  # Row numbers at which episodes meet.
_MASK = re.compile("masks?|valid")


class Store(Protocol):
    """An open file. An array has `shape` and `dtype`, and `array[()]` reads it."""

    def __getitem__(self, key: str) -> Any: ...


Opener = Callable[[Path], AbstractContextManager[Store]]


class Header(NamedTuple):
    shape: tuple[int, ...]
    kind: Kind
    is_bytes: bool = False

    @classmethod
    def of(cls, array: Any, objects: Kind) -> "Header":
        """`objects` is what Python objects mean in this format."""
        kinds: dict[str, Kind] = {"O": objects, "S": "text", "U": "text"}
        kind = "number" if array.dtype.kind in "biuf" else kinds.get(array.dtype.kind, "other")
        return cls(array.shape or (), kind, array.dtype == np.uint8)

    def field(self, key: str, leading_axes: int = 1) -> Field:
        if self.kind == "number" and len(self.shape) >= leading_axes:
            return Field.of_numbers(key, self.shape[leading_axes:], self.is_bytes)
        is_column = len(self.shape) == leading_axes
        return Field(key, self.kind if is_column or self.kind == "pickle" else "other")


class ArrayFile(LogFile):
    def __init__(self, path: Path, opener: Opener, headers: dict[str, Header]) -> None:
        super().__init__(path)
        self.opener, self.headers = opener, headers
        self.fields = {key: header.field(key) for key, header in headers.items()}

    def count_rows(self, key: str) -> int:
        return self.headers[key].shape[0]

    def _table(self, request: Request, read: Callable[[str], np.ndarray]) -> Table:
        labels = {key: read(key).ravel() for key in request.labels}
        for key, values in labels.items():
            if values.dtype.kind in "SO":
                labels[key] = np.array([value.decode() for value in values], dtype=object)
        return Table({key: read(key) for key in request.numbers}, labels)


class Flat(ArrayFile):
    """All episodes end to end, with ids or flags among the arrays, as in D4RL."""

    def load(self, request: Request) -> Table:
        steps = self.count_rows(request.anchor)
        for key in (*request.numbers, *request.labels):
            if (rows := self.count_rows(key)) - steps not in (0, 1):
                raise InputError(f"{key} has {rows} rows, but {request.anchor} has {steps}")
        with self.opener(self.path) as store:
            return self._table(request, lambda key: store[key][()][:steps])


class Indexed(ArrayFile):
    """All episodes end to end, with their lengths or borders in one short array."""

    def __init__(self, path: Path, opener: Opener, headers: dict[str, Header], index: str) -> None:
        super().__init__(path, opener, {key: each for key, each in headers.items() if key != index})
        self.layout = self.index = index

    def load(self, request: Request) -> Table:
        total = self.count_rows(request.anchor)
        with self.opener(self.path) as store:
            steps = index = store[self.index][()].astype(np.int64)
            if not names.called(_LENGTHS, self.index.rpartition("/")[2]):
                steps = np.diff([0, *index[(index != 0) & (index != total)], total])
            if steps.sum() != total or (steps < 0).any():
                raise InputError(f"{self.index} does not fit the {total} rows of {request.anchor}")
            episodes = [str(number) for number in range(len(steps))]

            def read(key: str) -> np.ndarray:
                if (rows := self.count_rows(key)) not in (total, total + len(steps)):
                    raise InputError(
                        f"{key} has {rows} rows for {total} of {request.anchor} in {len(steps)} "
                        "episodes; expected as many, or one more an episode"
                    )
                keep = step_rows(key, steps + (rows > total), request.anchor, steps, episodes)
                return store[key][()][keep]

            table = self._table(request, read)
        table.episodes = np.repeat(np.arange(len(steps)), steps)
        return table


class Stacked(ArrayFile):
    """Arrays of (episodes, steps, columns), perhaps padded, with lengths or a mask."""

    def __init__(self, path: Path, opener: Opener, headers: dict[str, Header]) -> None:
        super().__init__(path, opener, headers)
        found = (key for key in headers if names.called(_LENGTHS, key) or names.called(_MASK, key))
        self.index = next(found, None)
        self.layout = "the first axis" + (f" and {self.index}" if self.index else "")
        self.fields = {k: each.field(k, 2) for k, each in headers.items() if k != self.index}

    def count_rows(self, key: str) -> int:
        episodes, steps, *_ = self.headers[key].shape
        return episodes * steps

    def load(self, request: Request) -> Table:
        episodes, steps, *_ = self.headers[request.anchor].shape
        with self.opener(self.path) as store:
            real = np.ones((episodes, steps), bool)
            if self.index and names.called(_MASK, self.index):
                real = store[self.index][()][:, :steps].reshape(episodes, steps) != 0
            elif self.index:
                real = np.arange(steps) < store[self.index][()].reshape(episodes, 1)

            def read(key: str) -> np.ndarray:
                shape = self.headers[key].shape
                if shape[0] != episodes:
                    raise InputError(f"{key} has {shape[0]} episodes, not {episodes}")
                check_length(key, shape[1], request.anchor, steps, "0")
                return store[key][()][:, :steps][real]

            table = self._table(request, read)
            if not self.index:
                self._refuse_padding(store, table, steps)
        table.episodes = np.nonzero(real)[0]
        return table

    def _refuse_padding(self, store: Store, table: Table, steps: int) -> None:
        last_rows = [part[steps - 1 :: steps] for part in table.numbers.values()]
        count = len(last_rows[0])
        padded = ~np.column_stack([rows.reshape(count, -1) for rows in last_rows]).any(1)
        for key, header in self.headers.items():
            if names.called(names.END, key) and header.shape[:2] == (count, steps):
                padded |= store[key][()][:, :-1].reshape(count, -1).any(1)
        if padded.any():
            raise InputError(
                f"episode {padded.argmax()} of (episodes, steps, columns) ends early or is padded "
                "with zeros; add an array `lengths` with each episode's number of steps"
            )


class Grouped(ArrayFile):
    """Arrays of its own for each episode, as in Minari and robomimic."""

    layout = "the file's groups"

    def __init__(
        self,
        path: Path,
        opener: Opener,
        headers: dict[str, Header],
        episodes: dict[str, tuple[str, str]],
    ) -> None:
        """`episodes` gives what goes before and after a key; `headers` describes the first."""
        super().__init__(path, opener, headers)
        self.episodes = episodes

    def _array(self, store: Store, episode: str, key: str) -> Any:
        try:
            array = store[key.join(self.episodes[episode])]
        except KeyError:
            raise InputError(f"episode {episode} has no {key}") from None
        shape, expected = getattr(array, "shape", None), self.headers[key].shape
        if not shape or (shape[1:] != expected[1:] and shape[0]):
            raise InputError(
                f"episode {episode} has {key} of shape {shape}, but the first has {expected}"
            )
        return array

    def count_rows(self, key: str) -> int:
        with self.opener(self.path) as store:
            return sum(self._array(store, episode, key).shape[0] for episode in self.episodes)

    def load(self, request: Request) -> Table:
        keys = list(dict.fromkeys([request.anchor, *request.numbers, *request.labels]))
        parts: dict[str, list[np.ndarray]] = {key: [] for key in keys}
        with self.opener(self.path) as store:
            for episode in self.episodes:
                arrays = {key: self._array(store, episode, key) for key in keys}
                steps = arrays[request.anchor].shape[0]
                for key, array in arrays.items():
                    check_length(key, array.shape[0], request.anchor, steps, episode)
                    parts[key].append(array[()][:steps].reshape(steps, self.fields[key].width))
        table = self._table(request, lambda key: np.concatenate(parts[key]))
        labels = np.array(list(self.episodes), dtype=object)
        lengths = np.array([len(part) for part in parts[request.anchor]])
        table.episodes = np.repeat(labels, lengths)
        if not lengths.all():
            table.notes.append(f"Left out, with no steps: {names.listing(labels[lengths == 0])}.")
        return table


def arrange(path: Path, opener: Opener, headers: dict[str, Header]) -> LogFile:
    """Recognise the layout from the arrays' names and shapes."""
    if not headers:
        raise InputError("holds no arrays")
    if episodes := _numbered(headers):
        before, after = next(iter(episodes.values()))
        first = {
            key[len(before) : len(key) - len(after)]: header
            for key, header in headers.items()
            if _split_number(key)[1:] == (before, after)
        }
        return Grouped(path, opener, first, episodes)
    shapes = {key: each.shape for key, each in headers.items() if each.kind == "number"}
    main = [shape for key, shape in shapes.items() if names.has_role(key)]
    main = main or [shape for shape in shapes.values() if len(shape) > 1]
    cube = next((shape for shape in main if len(shape) == 3 and shape[1] > 1), None)
    if cube and all(len(shape) > 1 and abs(shape[1] - cube[1]) <= 1 for shape in main):
        # (rows, 3, 2) beside (rows, 2) is more likely three points a row than three steps.
        is_points = cube[1] <= 4 and min(map(len, main)) == 2
        if not is_points:
            return Stacked(path, opener, headers)
    rows = min((shape[0] for shape in main if shape), default=0)
    for key, shape in shapes.items():
        name = key.rpartition("/")[2]
        is_index = names.called(_LENGTHS, name) or names.called(_BORDERS, name)
        if is_index and len(shape) == 1 and shape[0] < min(rows, MAX_ROWS):
            return Indexed(path, opener, headers, key)
    flat = Flat(path, opener, headers)
    for key, shape in shapes.items():  # Such as one `timestamp` an episode.
        is_clock = names.called(names.STEP, key) or names.called(names.CLOCK, key)
        if is_clock and shape and shape[0] < rows:
            flat.fields[key] = Field(key, "other")
    return flat


def _split_number(key: str) -> tuple[str, str, str]:
    """`ep3_obs` gives `obs`, `ep3_`, ``; and `obs_3` gives `obs`, ``, `_3`."""
    if match := re.fullmatch(r"([a-zA-Z]*_?\d+[_/.])(.+)", key):
        return match[2], match[1], ""
    match = re.fullmatch(r"(.+?)([_/]?(?:ep_?)?\d+)", key)
    return (match[1], "", match[2]) if match else (key, "", "")


def _numbered(headers: dict[str, Header]) -> dict[str, tuple[str, str]]:
    """The episodes of a file with keys such as `obs_0`, `obs_1`, each a whole table."""
    parts = [(*_split_number(key), header) for key, header in headers.items()]
    affixes = [
        (before, after)
        for name, before, after, header in parts
        if names.has_role(name) and (len(header.shape) > 1 or before)
    ]
    if ("", "") in affixes:
        return {}
    episodes = {(before + after).strip("_/."): (before, after) for before, after in affixes}
    return {label: episodes[label] for label in sorted(episodes, key=names.natural)}

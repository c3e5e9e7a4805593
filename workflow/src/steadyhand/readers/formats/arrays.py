"""Named arrays, in HDF5, npz, Zarr or MATLAB: the ways in which people lay episodes out in them."""

import math
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from steadyhand.errors import InputError
from steadyhand.readers import limits, names
from steadyhand.readers.log_file import Caution, Field, Loaded, LogFile, Request

# Opens a file. `get(key)` then gives an array that has `shape` and `dtype` and can be sliced.
Opener = Callable[[], AbstractContextManager[Any]]
_LENGTHS = re.compile("(episode|ep|traj|trajectory|seq|path)?(lengths?|lens)")
_BORDERS = re.compile("indices|episode(ends|starts)")  # Row numbers at which episodes meet.
_MASK = re.compile("masks?|valid")
_EPISODE = rf"(?:{names.TAKE})?[-_ ]?\d+"


def _shape(array: Any) -> tuple[int, ...]:
    return getattr(array, "shape", None) or ()


def _is_index(key: str) -> bool:
    return any(names.called(each, key.rpartition("/")[2]) for each in (_LENGTHS, _BORDERS))


def _check_length(key: str, rows: int, anchor: str, steps: int, episode: object) -> None:
    if rows - steps not in (0, 1):
        counts = f"{rows} rows of {key} for {steps} of {anchor}"
        raise InputError(f"episode {episode} has {counts}; expected as many, or one more")


class ArrayFile(LogFile):
    axes = 1  # Those that count rows.

    def __init__(self, path: Path, opener: Opener, arrays: dict[str, Any], prefix: str) -> None:
        """Keys under `prefix` lose it, and the others start with a slash."""
        super().__init__(path)
        self.opener = opener
        self.keys = {k[len(prefix) :] if k.startswith(prefix) else f"/{k}": k for k in arrays}
        self.shapes = {key: _shape(arrays[k]) for key, k in self.keys.items()}
        self.fields = {key: self._field(key, arrays[k]) for key, k in self.keys.items()}

    def _field(self, key: str, array: Any) -> Field:
        if len(shape := self.shapes[key]) < self.axes:
            return Field(key, "pickle" if getattr(array, "dtype", None) == "O" else "other")
        dtype, hints = array.dtype, array.dtype.metadata or {}  # h5py leaves these.
        is_text = dtype.kind in "SUT" or hints.get("vlen") in (str, bytes)
        field = Field(key, "pickle" if dtype == "O" and not hints else "other")
        if is_text and dtype.itemsize < 1024 and len(shape) == self.axes:
            field.kind = "text"
        if dtype.kind in "biufmM":
            field = Field.of_numbers(key, shape[self.axes :], dtype == np.uint8)
        field.rows = shape[self.axes - 1]
        return field

    def count_rows(self, key: str, columns: int) -> int:
        return math.prod(self.shapes[key][: self.axes])

    def _take(self, array: Any, entries: list[int]) -> np.ndarray:
        """These entries of each row, read in blocks so that the others never fill the memory."""
        if math.prod(shape := array.shape) < 2**16:
            return array[()].reshape(math.prod(shape[: self.axes]), -1)[:, entries]
        chunk = getattr(array, "chunks", None) or (1,)
        limits.check("numbers in one compressed chunk", math.prod(chunk), limits.MAX_VALUES)
        rows = max(1, 2**21 // math.prod(shape[1:]) // chunk[0]) * chunk[0]
        low, high, across = 0, math.prod(shape[self.axes :]), []
        if len(shape) == 2 and self.axes == 1:
            across = [slice(low := min(entries), high := max(entries) + 1)]
        blocks = (array[slice(at, at + rows), *across] for at in range(0, shape[0], rows))
        places = np.array(entries) - low
        return np.concatenate([block.reshape(-1, high - low)[:, places] for block in blocks])

    def _loaded(self, request: Request, read: Callable[..., np.ndarray], episodes: Any) -> Loaded:
        labels = {key: read(key, [0])[:, 0] for key in request.labels}
        for key, values in labels.items():
            if isinstance(values[0], bytes):
                labels[key] = np.array([v.decode(errors="backslashreplace") for v in values])
        return Loaded({key: read(key, at) for key, at in request.numbers.items()}, labels, episodes)


class EndToEnd(ArrayFile):
    """All episodes in one run of rows. `layout` names the array of their lengths or borders."""

    def load(self, request: Request) -> Loaded:
        if not (total := self.fields[request.anchor].rows):
            raise InputError("has no rows")
        with self.opener() as store:
            steps = np.array([total])
            if self.layout:
                steps = index = self._take(store.get(self.keys[self.layout]), [0])[:, 0].astype(int)
                if not names.called(_LENGTHS, self.layout.rpartition("/")[2]):
                    steps = np.diff([0, *index[(index != 0) & (index != total)], total])
            if steps.sum() != total or (steps < 0).any():
                raise InputError(f"{self.layout} does not fit the {total} rows of {request.anchor}")

            def read(key: str, entries: list[int]) -> np.ndarray:
                array = store.get(self.keys[key])
                if (rows := array.shape[0]) not in (total, total + len(steps)):
                    counts = f"{key} has {rows} rows, but {request.anchor} has {total}"
                    raise InputError(f"{counts}; expected as many, or one more an episode")
                values = self._take(array, entries)
                return values if rows == total else np.delete(values, np.cumsum(steps + 1) - 1, 0)

            return self._loaded(request, read, np.repeat(np.arange(len(steps)), steps))


class Stacked(ArrayFile):
    """Arrays of (episodes, steps, columns), perhaps padded, with lengths or a mask."""

    axes, layout = 2, "the first axis"

    def load(self, request: Request) -> Loaded:
        episodes, steps, *_ = self.shapes[request.anchor]
        index = next((k for k in self.keys for p in (_LENGTHS, _MASK) if names.called(p, k)), None)
        real = np.ones((episodes, steps), bool)
        with self.opener() as store:

            def read(key: str, entries: list[int]) -> np.ndarray:
                if (shape := self.shapes[key])[0] != episodes:
                    raise InputError(f"{key} has {shape[0]} episodes, not {episodes}")
                _check_length(key, shape[1], request.anchor, steps, 0)
                values = self._take(store.get(self.keys[key]), entries)
                return values.reshape(*shape[:2], -1)[:, :steps][real]

            if index and names.called(_MASK, index):
                real = read(index, [0]).reshape(episodes, steps) != 0
            elif index and math.prod(self.shapes[index]) == episodes:
                real = np.arange(steps) < store.get(self.keys[index])[()].reshape(-1, 1)
            loaded = self._loaded(request, read, np.nonzero(real)[0])
            if index:
                self.layout = f"{self.layout} and {self.fields.pop(index).key}"
                return loaded
            vectors = {request.anchor, *(key for key in request.numbers if self.fields[key].shape)}
            vectors &= request.numbers.keys()
            ends = [loaded.numbers[key][steps - 1 :: steps] for key in vectors or request.numbers]
            padded = ~np.column_stack(ends).any(1)
            for key, shape in self.shapes.items():
                if names.called(names.END, key) and shape[:2] == (episodes, steps):
                    padded |= read(key, [0]).reshape(episodes, steps)[:, :-1].any(1)
        if padded.any():
            raise InputError(
                f"episode {padded.argmax()} of (episodes, steps, columns) ends early or is padded "
                "with zeros; add an array `lengths` with each episode's number of steps"
            )
        return loaded


class Grouped(ArrayFile):
    """Arrays of its own for each episode, as in Minari and robomimic, or for each split."""

    layout = "the file's groups"
    groups: dict[str, tuple[str, str]]  # For each, what goes before and after a key.
    hollow: set[str]  # Those that hold no arrays.

    def _array(self, store: Any, group: str, key: str) -> Any:
        array, expected = store.get(key.join(self.groups[group])), self.shapes[key]
        if not (shape := _shape(array)):
            raise InputError(f"episode {group} has no {key}")
        if shape[1:] != expected[1:] and shape[0]:
            raise InputError(f"episode {group} has {key} of shape {shape}, but others {expected}")
        return array

    def count_rows(self, key: str, columns: int) -> int:
        with self.opener() as store:
            filled = (group for group in self.groups if group not in self.hollow)
            self.lengths = {group: self._array(store, group, key).shape[0] for group in filled}
        return sum(self.lengths.values())

    def load(self, request: Request) -> Loaded:
        lengths = {group: steps for group, steps in self.lengths.items() if steps}
        if empty := [group for group in self.groups if group not in lengths]:
            self.notes.append(Caution(f"Left out, with no steps: {', '.join(empty)}."))
        with self.opener() as store:

            def read(key: str, entries: list[int]) -> np.ndarray:
                parts = []
                for group, steps in lengths.items():
                    array = self._array(store, group, key)
                    _check_length(key, array.shape[0], request.anchor, steps, group)
                    parts.append(self._take(array, entries)[:steps])
                return np.concatenate(parts)

            episodes = np.repeat(np.array(list(lengths), object), list(lengths.values()))
            return self._loaded(request, read, episodes)


def arrange(path: Path, opener: Opener, keys: list[str]) -> LogFile:
    """Recognise the layout from the arrays' names and shapes."""
    if not keys:
        raise InputError("holds no arrays")
    with opener() as store:
        affixes = _affixes(keys, store)
        if len(affixes) > 1 or re.search(r"\d", "".join(affixes[0])):
            return _grouped(path, opener, keys, store, affixes)
        arrays, prefix = {key: store.get(key) for key in keys}, affixes[0][0]
        file, stacked = (kind(path, opener, arrays, prefix) for kind in (EndToEnd, Stacked))
    shapes = {k: file.shapes[k] for k, f in file.fields.items() if f.kind in ("number", "image")}
    main = [shape for key, shape in shapes.items() if key.lower() in names.ROLE]
    main = main or [shape for shape in shapes.values() if len(shape) > 1]
    cube = next((shape for shape in main if len(shape) == 3 and shape[1] > 1), None)
    # (rows, 3, 2) beside (rows, 2) is more likely three points a row than three steps.
    is_points = cube and cube[1] <= 4 and min(map(len, main)) == 2
    if cube and not is_points and all(len(s) > 1 and abs(s[1] - cube[1]) <= 1 for s in main):
        return stacked
    rows = min([limits.MAX_ROWS, *(shape[0] for shape in main)])
    for key, shape in shapes.items():
        if _is_index(key) and math.prod(shape) == shape[0] < rows and not file.layout:
            file.layout = file.fields.pop(key).key
    return file


def _affixes(keys: list[str], store: Any) -> list[tuple[str, str]]:
    """What surrounds each copy of the action, or else the state: `demo_3/`, `train/` or `_3`."""
    role = f"(?P<role>{'|'.join(names.ROLE)})"
    within = re.compile(rf"(?i)((?:.*?/)??(?:{_EPISODE}[_.])?){role}([_/]?(?:ep_?)?\d+)?(/.*)?")
    found = [match for key in keys if (match := within.fullmatch(key))]
    found = [match for match in found if match["role"].lower() in names.ACTION] or found
    affixes = set()
    for match in found:  # An episode ends the prefix. `obs_3` is a column, unless it is a table.
        is_table = match[3] and not match[1] and len(_shape(store.get(match[0]))) > 1
        before = re.sub(rf"(?i)((?:^|/){_EPISODE}/(steps/)?).*", r"\1", match[1])
        affixes.add((before, match[3] if is_table else ""))
    affixes = affixes or {(match[0], "") for key in keys if (match := re.match(r".*?\d/", key))}
    if not affixes or ("", "") in affixes:
        return [("", "")]
    # A numbered sibling is an episode too, even if it lacks the action.
    for family in {re.sub(r"\d+", r"\\d+", re.escape(before)) for before, _ in affixes} - {""}:
        affixes |= {(match[0], "") for key in keys if (match := re.match(family, f"{key}/"))}
    return sorted(affixes, key=lambda affix: names.natural("".join(affix)))


def _grouped(path: Path, opener: Opener, keys: list[str], store: Any, affixes: list) -> Grouped:
    for before, after in affixes:  # The first group that has rows describes them all.
        own = re.escape(before) + (r"(.*[^\d_])" if after else "(.+)") + re.escape(after)
        described = {match[1]: store.get(key) for key in keys if (match := re.fullmatch(own, key))}
        main = (array for key, array in described.items() if key.lower() in names.ROLE)
        if described and all(_shape(array)[:1] != (0,) for array in main):
            break
    else:
        raise InputError("has no rows")
    file, leaves = Grouped(path, opener, described, ""), set(keys)
    file.groups = {"".join(each).removeprefix("data/").strip("_/."): each for each in affixes}
    file.hollow = {group for group, (before, _) in file.groups.items() if before[:-1] in leaves}
    file.has_splits = not all(
        re.search(f"(?i)(^|/){_EPISODE}(/steps)?$", group) for group in file.groups
    )
    is_nested = any(
        len(_shape(a)) > 2 for key, a in described.items() if key.lower() in names.ACTION
    )
    if file.has_splits and (is_nested or any(_is_index(k) and "start" not in k for k in described)):
        raise InputError(
            f"{names.listing(file.groups)} each hold many episodes; save one to a file"
        )
    return file

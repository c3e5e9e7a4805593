"""Parquet and Arrow tables, which LeRobot and Minari also use."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.formats.arrow_columns import is_list, is_text, plain, to_labels, to_numbers
from steadyhand.readers.formats.final_states import step_rows
from steadyhand.readers.log_file import Field, LogFile, Request, Table

Route = tuple[str, ...]  # A column's name, then the names of the struct fields within it.
_PEEK = 8  # Rows read to learn the width of a list, of which the first may be empty.


class ColumnarFile(LogFile):
    """One row a step."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.is_parquet = path.suffix.lower() in (".parquet", ".pq")
        if self.is_parquet:
            with pq.ParquetFile(path) as file:
                schema, self.rows = file.schema_arrow, file.metadata.num_rows
        else:
            table = self._mapped()
            schema, self.rows = table.schema, len(table)
        if not self.rows:
            raise InputError("has no rows")
        leaves = dict(_leaves(schema))
        self.routes = {"/".join(route): route for route in leaves}
        self.fields = {key: self._field(key, leaves[route]) for key, route in self.routes.items()}

    def _mapped(self) -> pa.Table:
        """An Arrow file or stream. Mapping reads no column until it is used."""
        source = pa.memory_map(str(self.path))
        is_file = source.read(6) == b"ARROW1"
        source.seek(0)
        return (pa.ipc.open_file if is_file else pa.ipc.open_stream)(source).read_all()

    def columns(self, keys: Sequence[str], first_rows_only: bool = False) -> dict[str, pa.Array]:
        if self.is_parquet:
            paths = [".".join(self.routes[key]) for key in keys]
            with pq.ParquetFile(self.path) as file:
                if first_rows_only:
                    table = next(file.iter_batches(_PEEK, columns=paths, use_threads=False))
                else:
                    table = file.read(paths, use_threads=False)
        else:
            table = self._mapped().slice(0, _PEEK if first_rows_only else None)
        found = {}
        for key in keys:
            name, *inner = self.routes[key]
            found[key] = pc.struct_field(table[name], inner) if inner else table[name]
        return found

    def _field(self, key: str, kind: pa.DataType) -> Field:
        sizes, entry = _nesting(kind)
        if not sizes and (is_text(entry) or names.called(names.EPISODE, key)):
            return Field(key, "number" if pa.types.is_primitive(entry) else "text")
        if not (pa.types.is_primitive(entry) or pa.types.is_decimal(entry)):
            is_encoded = pa.types.is_binary(entry) or pa.types.is_large_binary(entry)
            return Field(key, "image" if is_encoded else "other")
        if None in sizes:
            is_picture = len(sizes) > 1 and not names.IMAGE.isdisjoint(names.words(key))
            if len(sizes) > 2 or is_picture:
                return Field(key, "image")
            column, sizes = plain(self.columns([key], first_rows_only=True)[key]).drop_null(), []
            while is_list(column.type):
                sizes.append(len(column[0].values or ()) if len(column) else 0)
                column = column.flatten()
        return self._numbers(key, tuple(size or 0 for size in sizes), entry == pa.uint8())

    def _numbers(self, key: str, shape: tuple[int, ...], is_bytes: bool) -> Field:
        return Field.of_numbers(key, shape, is_bytes)

    def count_rows(self, key: str) -> int:
        return self.rows

    def load(self, request: Request) -> Table:
        columns = self.columns(list(dict.fromkeys([*request.numbers, *request.labels])))
        labels = {key: to_labels(columns[key]) for key in request.labels}
        numbers = {
            key: to_numbers(columns.pop(key), key, self.fields[key].width)
            for key in request.numbers
        }
        return Table(numbers, labels)


class MinariEpisode(ColumnarFile):
    """One episode, whose last row holds the final state and an action of zeros."""

    layout = "Minari's folders"

    def load(self, request: Request) -> Table:
        table = super().load(request)
        numbers, labels = (
            {key: values[:-1] for key, values in part.items()}
            for part in (table.numbers, table.labels)
        )
        return Table(numbers, labels, np.full(self.rows - 1, self.path.absolute().parent.name))


class EpisodeRows(ColumnarFile):
    """One row an episode, as `imitation` and others publish on the Hugging Face Hub."""

    layout = "the table's rows"

    def _numbers(self, key: str, shape: tuple[int, ...], is_bytes: bool) -> Field:
        return Field.of_numbers(key, shape[1:], is_bytes) if shape else Field(key, "other")

    def count_rows(self, key: str) -> int:
        return int(_lengths(self.columns([key])[key]).sum())

    def load(self, request: Request) -> Table:
        if request.labels:
            raise InputError("each row is an episode, so there is no episode column to name")
        columns = self.columns(list(dict.fromkeys([*request.numbers, request.anchor])))
        steps = _lengths(columns[request.anchor])
        episodes = [str(row) for row in range(self.rows)]
        numbers = {}
        for key in request.numbers:
            rows = step_rows(key, _lengths(columns[key]), request.anchor, steps, episodes)
            values = to_numbers(plain(columns[key]).flatten(), key, self.fields[key].width)
            numbers[key] = values[rows]
        return Table(numbers, episodes=np.repeat(np.arange(self.rows), steps))


def describe(path: Path) -> LogFile:
    folder = path.absolute().parent
    if folder.name.isdecimal() and path.stem == "part-0":
        episode = MinariEpisode(path)
        if {"rewards", "terminations", "truncations"} <= episode.fields.keys():
            return episode
    file = ColumnarFile(path)
    states = [f for key, f in file.fields.items() if key.lower() in names.OBSERVATION | names.STATE]
    has_sequences = any(len(field.shape) == 2 for field in states)
    has_steps = any(names.called(p, key) for p in (names.STEP, names.CLOCK) for key in file.fields)
    actions = [f for key, f in file.fields.items() if key.lower() in names.ACTION]
    lengths = [field.shape[0] for field in states + actions if field.shape]
    if has_sequences and not has_steps and actions and actions[0].shape and np.ptp(lengths) <= 1:
        return EpisodeRows(path)
    return file


def _leaves(fields: Sequence[pa.Field], above: Route = ()) -> Iterator[tuple[Route, pa.DataType]]:
    for field in fields:
        route = (*above, field.name)
        if pa.types.is_struct(field.type):
            # In the order in which HDF5 lists a group, so that both of Minari's formats agree.
            yield from _leaves(sorted(field.type, key=lambda inner: inner.name), route)
        else:
            yield route, field.type


def _nesting(kind: pa.DataType) -> tuple[list[int | None], pa.DataType]:
    """The size of each level of lists, where the type fixes it, and the type of the entries."""
    kind = getattr(kind, "storage_type", kind)
    sizes = []
    while is_list(kind):
        sizes.append(getattr(kind, "list_size", None))
        kind = kind.value_type
    return sizes, kind.value_type if pa.types.is_dictionary(kind) else kind


def _lengths(column: pa.Array) -> np.ndarray:
    return pc.list_value_length(plain(column)).fill_null(0).to_numpy()

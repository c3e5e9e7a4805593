"""Parquet and Arrow tables, which LeRobot and Minari also use."""

import re
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import reduce
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from steadyhand.errors import InputError
from steadyhand.readers import limits, names
from steadyhand.readers.formats.arrays import arrange
from steadyhand.readers.formats.arrow_columns import is_list, is_text, plain, to_labels, to_numbers
from steadyhand.readers.log_file import Field, Loaded, LogFile, Request

Route = tuple[str, ...]  # A column's name, then the names of the struct fields within it.
_PEEK = 8  # Rows read to learn the width of a list, of which the first may be empty.


class ColumnarFile(LogFile):
    """One row a step."""

    def __init__(self, path: Path, table: pa.Table | None = None) -> None:
        super().__init__(path)
        self.table, self.is_parquet = table, path.suffix.lower() in (".parquet", ".pq")
        if self.is_parquet:
            with pq.ParquetFile(path) as file:
                schema, self.rows = file.schema_arrow, file.metadata.num_rows
        else:
            source = self._source()
            schema, self.rows = source.schema, source.count_rows()
        if not self.rows:
            raise InputError("has no rows")
        limits.check_size(self.rows, 1)
        leaves = dict(_leaves(schema))
        self.routes = {"/".join(route): route for route in leaves}
        self.fields = {key: self._field(key, leaves[route]) for key, route in self.routes.items()}

    def _source(self) -> ds.Dataset:
        """An Arrow file, stream or table. No column is read until it is used."""
        if self.table is not None:
            return ds.dataset(self.table)
        if (mapped := pa.memory_map(str(self.path))).read_at(6, 0) == b"ARROW1":
            return ds.dataset(self.path, format="ipc")
        batches, rows = [], 0
        for batch in (stream := pa.ipc.open_stream(mapped)):
            limits.check_size(rows := rows + len(batch), 1)
            batches.append(batch)
        return ds.dataset(pa.Table.from_batches(batches, stream.schema))

    def columns(self, keys: Sequence[str], first_rows_only: bool = False) -> dict[str, pa.Array]:
        rows = min(self.rows, _PEEK) if first_rows_only else self.rows
        if self.is_parquet:
            paths = [".".join(self.routes[key]) for key in keys]
            with pq.ParquetFile(self.path) as file:
                values = _count(file.metadata, paths) * rows / self.rows
                limits.check("numbers", values, limits.MAX_VALUES)
                if first_rows_only:
                    table = next(file.iter_batches(_PEEK, columns=paths, use_threads=False))
                else:
                    table = file.read(paths, use_threads=False)
        else:
            tops = {(top := self.routes[key][0]): ds.field(top) for key in keys}
            table = self._source().head(rows, columns=tops, use_threads=False)
        routes = ((key, *self.routes[key]) for key in keys)
        return {key: reduce(pc.struct_field, inner, table[top]) for key, top, *inner in routes}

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
        return Field.of_numbers(key, tuple(size or 0 for size in sizes), entry == pa.uint8())

    def count_rows(self, key: str, columns: int) -> int:
        return self.rows

    def load(self, request: Request) -> Loaded:
        columns = self.columns(list(dict.fromkeys([*request.numbers, *request.labels])))
        labels = {key: to_labels(columns[key]) for key in request.labels}
        wanted = request.numbers.items()
        numbers = {key: to_numbers(columns.pop(key), self.fields[key], at) for key, at in wanted}
        return Loaded(numbers, labels)


class MinariEpisode(ColumnarFile):
    """One episode, whose last row holds the final state and an action of zeros."""

    layout = "Minari's folders"

    def load(self, request: Request) -> Loaded:
        loaded = super().load(request)
        numbers, labels = ({key: each[:-1] for key, each in part.items()} for part in loaded[:2])
        return Loaded(numbers, labels, np.full(self.rows - 1, self.path.absolute().parent.name))


def _one_row_an_episode(file: ColumnarFile) -> LogFile:
    """As `imitation` and others publish on the Hugging Face Hub: each cell is an array."""
    arrays: dict[str, np.ndarray] = {}
    for key in (key for key, field in file.fields.items() if field.shape):
        step = Field.of_numbers(key, file.fields[key].shape[1:])
        if step.kind == "number":
            cells = plain(file.columns([key])[key])
            values = to_numbers(cells.flatten(), step, [*range(step.width)])
            ends = np.cumsum(pc.list_value_length(cells).fill_null(0))
            parts = np.split(values.reshape(-1, *step.shape), ends[:-1])
            arrays |= {f"{row}/{key}": part for row, part in enumerate(parts)}
    grouped = arrange(file.path, lambda: nullcontext(arrays), list(arrays))
    grouped.fields = {key: Field(key, "other") for key in file.fields} | grouped.fields
    return grouped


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
        return _one_row_an_episode(file)
    return file


def _count(metadata: pq.FileMetaData, paths: list[str]) -> int:
    """The values in these columns. A few rows can hold lists of any length."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(place) for group in groups for place in range(group.num_columns))
    lists = (c for c in chunks if re.sub(r"(\.list\.\w+)+$", "", c.path_in_schema) in paths)
    return sum(chunk.num_values for chunk in lists)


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

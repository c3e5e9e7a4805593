"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from steadyhand.errors import InputError
from steadyhand.readers.formats.arrow_columns import MISSING, to_labels, to_numbers
from steadyhand.readers.limits import MAX_TEXT_BYTES
from steadyhand.readers.log_file import Field, LogFile, Request, Table

_SAMPLE_LINES = 100
_NUMBER = re.compile(r"[-+−(]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?|[-+]?inf|true|false", re.IGNORECASE)
_VECTOR_GAP = r"[\s,;]+"
_BRACKETS = "[]() \t\r\n"


class DelimitedFile(LogFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        if (size := path.stat().st_size) > MAX_TEXT_BYTES:
            raise InputError(f"{size:,} bytes of text exceed the limit of {MAX_TEXT_BYTES:,}")
        with self._text() as text:
            lines = list(islice(iter(lambda: text.readline(2**20), ""), _SAMPLE_LINES))
        if "\0" in "".join(lines[:1]):
            raise InputError("is not UTF-8 text; save it as CSV in UTF-8")
        self.delimiter = max(",\t;| ", key=lambda delimiter: _regularity(lines, delimiter))
        self.header_line, self.header, sample = _header_and_sample(lines, self.delimiter)
        self.decimal_comma = _has_decimal_commas([cell for row in sample for cell in row])
        self.fields = {
            key: _field(key, [row[place] for row in sample])
            for place, key in enumerate(self.header)
            if key
        }

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.input_stream(self.path), encoding="utf-8-sig", errors="replace")

    def count_rows(self, key: str) -> int:
        with pa.input_stream(self.path) as stream:
            blocks = iter(lambda: stream.read(2**22), b"")
            return 1 + sum(map(_count_line_ends, blocks))

    def load(self, request: Request) -> Table:
        numbers: dict[str, list[np.ndarray]] = {key: [] for key in request.numbers}
        labels: dict[str, list[np.ndarray]] = {key: [] for key in request.labels}
        places = {key: place for place, key in enumerate(self.header)}
        rows = 0
        for batch in self._batches():
            for key, parts in numbers.items():
                cells = self._cells(batch.column(places[key]), self.fields[key])
                parts.append(to_numbers(cells, key, self.fields[key].width, rows))
            for key, parts in labels.items():
                parts.append(to_labels(batch.column(places[key])))
            rows += len(batch)
        if not rows:
            raise InputError("has no rows")
        return Table(
            {key: np.concatenate(numbers.pop(key)) for key in request.numbers},
            {key: np.concatenate(parts) for key, parts in labels.items()},
        )

    def _cells(self, cells: pa.Array, field: Field) -> pa.Array:
        if field.shape:
            cells = pc.ascii_trim(cells, _BRACKETS)
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
            return pc.split_pattern_regex(cells, _VECTOR_GAP)
        # Beside decimal commas a point separates thousands or is a slip, so it is left to fail.
        if self.decimal_comma and not pc.any(pc.match_substring(cells, ".")).as_py():
            return pc.replace_substring(cells, ",", ".")
        return cells

    def _batches(self) -> Iterator[pa.Table]:
        """Every cell as text, a few megabytes at a time.

        Arrow's own streaming reads ahead in a thread, which can hang Python's exit after an error.
        """
        lines_before = self.header_line
        with self._text() as text:
            for _ in range(self.header_line):
                text.readline()
            while block := text.read(2**22):
                parts = [block + text.readline()]
                quotes = parts[0].count('"')
                while quotes % 2 and (line := text.readline()):  # Inside a cell of several lines.
                    parts.append(line)
                    quotes += line.count('"')
                block = "".join(parts)
                yield _without_empty_rows(self._parse(block, lines_before))
                lines_before += block.count("\n")

    def _parse(self, block: str, lines_before: int) -> pa.Table:
        ragged: list[pyarrow.csv.InvalidRow] = []

        def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
            if _is_filler(row.text.split(self.delimiter)):
                return "skip"
            ragged.append(row)
            return "error"

        places = [str(place) for place in range(len(self.header))]
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(block.encode()),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=2**23, column_names=places),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
            )
        except pa.ArrowInvalid as error:
            if not ragged:
                raise
            start = f"\n{block}\n".find(f"\n{ragged[0].text}\n")
            line = lines_before + 1 + block.count("\n", 0, start)
            raise InputError(
                f"line {line} has {ragged[0].actual_columns} fields, but the header has "
                f"{len(places)}; the file is truncated, or a value needs quotes"
            ) from error

    def locate(self, row: int) -> str:
        with self._text() as text:
            reader = csv.reader(islice(text, self.header_line, None), delimiter=self.delimiter)
            next(islice((cells for cells in reader if not _is_filler(cells)), row, None), None)
            return f" (line {self.header_line + reader.line_num})"


describe = DelimitedFile


def _count_line_ends(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    ends = np.count_nonzero(codes == ord("\n"))
    if b"\r" in block:
        ends += block.count(b"\r") - block.count(b"\r\n")
    return int(ends)


def _is_filler(cells: list[str]) -> bool:
    return not "".join(cells).strip() or cells[0].startswith(("#", "```"))


def _records(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each record that is not blank, with the number of its last line."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    try:
        records = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error:  # A field of over 128 kB: this is not the delimiter.
        return []
    return [(line, cells) for line, cells in records if any(cells)]


def _regularity(lines: list[str], delimiter: str) -> tuple[int, int]:
    """The right delimiter gives the most records one number of fields, the header included."""
    if delimiter not in "".join(lines):
        return 0, 0
    widths = Counter(len(cells) for _, cells in _records(lines, delimiter) if len(cells) > 1)
    # Spaces also follow other delimiters, so they come last.
    return int(bool(widths) and delimiter != " "), max(widths.values(), default=0)


def _header_and_sample(lines: list[str], delimiter: str) -> tuple[int, list[str], list[list[str]]]:
    """The header is the first record of full width: a title or export details may precede it."""
    records = _records(_without_comments(lines, delimiter), delimiter)
    if not records:
        raise InputError("the file is empty, or is not a table")
    widths = Counter(len(cells) for _, cells in records if len(cells) > 1)
    width = widths.most_common(1)[0][0] if widths else 1
    full = [(line, cells) for line, cells in records if len(cells) == width]
    titles = next((at for at, (_, cells) in enumerate(full) if 2 * cells.count("") <= width), 0)
    (line, header), *rest = full[titles:]
    if _is_data(header) and header != [str(place) for place in range(width)]:
        raise InputError(f"needs a header row that names each of its {width} columns")
    if twice := [key for key, count in Counter(header).items() if key and count > 1]:
        raise InputError(f"the header (line {line}) names the column {twice[0]} twice")
    if line == records[-1][0]:
        raise InputError("has a header but no rows")
    return line, header, [cells for _, cells in rest]


def _without_comments(lines: list[str], delimiter: str) -> list[str]:
    """Blank the comments. One just above the first row is the header, as numpy.savetxt has it."""
    kept = ["" if re.match(r"#(?![,;\t|])", line) else line for line in lines]
    first = next((at for at, line in enumerate(kept) if line.strip()), 0)
    if first and _is_data(kept[first].strip().split(delimiter)):
        kept[first - 1] = lines[first - 1].lstrip("# ")
    return kept


def _is_data(cells: list[str]) -> bool:
    are_numbers = [bool(_NUMBER.fullmatch(cell.strip())) for cell in cells if cell]
    return 2 * sum(are_numbers) > len(are_numbers)


def _has_decimal_commas(cells: list[str]) -> bool:
    """Whether some number has a comma that cannot be separating thousands."""
    commas = (cell for cell in cells if "," in cell and re.fullmatch(r"-?\d+,\d+(\D.?\d+)?", cell))
    return any(not re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", cell) for cell in commas)


def _field(key: str, cells: list[str]) -> Field:
    given = [cell for cell in cells if cell.lower() not in MISSING]
    if given and given[0].startswith(("[", "(")):  # An array in a cell, as pandas writes one.
        entries = re.split(_VECTOR_GAP, given[0].strip(_BRACKETS))
        is_debit = len(entries) == 1 and given[0].startswith("(")  # A spreadsheet's (0.5).
        if not is_debit and all(_NUMBER.fullmatch(e) or e.lower() in MISSING for e in entries):
            return Field.of_numbers(key, (len(entries),))
    is_text = given and not any(_NUMBER.fullmatch(cell) for cell in given)
    return Field(key, "text" if is_text else "number")


def _without_empty_rows(batch: pa.Table) -> pa.Table:
    """Spreadsheets leave rows of bare separators."""
    empty = np.ones(len(batch), bool)
    for column in batch.columns:
        empty &= pc.binary_length(pc.ascii_trim_whitespace(column)).to_numpy() == 0
        if not empty.any():
            return batch
    return batch.filter(~empty)

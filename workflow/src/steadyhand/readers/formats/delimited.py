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
from charset_normalizer import from_bytes
from clevercsv import Detector

from steadyhand.errors import InputError
from steadyhand.readers import limits
from steadyhand.readers.formats.arrow_columns import MISSING, to_labels, to_numbers
from steadyhand.readers.log_file import Caution, Field, Loaded, LogFile, Request

_BLOCK = limits.MAX_LINE_BYTES
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_NUMBER = r"[-+−(]?[\d.,]*\d[\d.,]*(e[-+]?\d+)?|[-+]?inf|true|false"
_is_value = re.compile("|".join([_NUMBER, *MISSING]), re.IGNORECASE).fullmatch
# Starts as a number, a date or a list of numbers does, and is no unit such as `1/s`.
_is_datum = re.compile(r"[(\[\s]*[-+−.,]*\d(?!/[a-z])|nan$").match
# Quotes, lists, prose and digits say nothing about the delimiter, and would slow or mislead.
_CONTENT = re.compile(r'"[^"]*"|\[[^][]*]|\b[^\W\d]+( [^\W\d]+)+|[\0\d]+')
_THOUSANDS = r"^\s*[-−]?[1-9]\d{0,2}(,\d{3})+\s*$"
_SUMMARY = r"(?i)^\s*(\S+ totals?|(sub)?totals?|sum|mean|average):?\s*$"
_BRACKETS = "[]() \t\r\n"


class DelimitedFile(LogFile):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.compression = "gzip" if path.suffix.lower() == ".gz" else None
        with pa.input_stream(path, self.compression) as stream:
            start = stream.read(2**18)
        end = max(start.rfind(b"\n"), start.rfind(b"\r"), 0) or len(start)
        start = start[: end + end % 2]  # Whole lines. An even length cuts no UTF-16 character.
        if not (match := from_bytes(start, cp_isolation=_ENCODINGS, threshold=np.inf).best()):
            raise InputError("is not text in a known encoding; save it as CSV in UTF-8")
        self.encoding = match.encoding
        with self._text() as text:
            lines = list(islice(io.StringIO(text.read(_BLOCK).lstrip("\ufeff")), 100))
        last = _CONTENT.sub("1", "".join(filter(str.strip, lines)))[-(2**14) :].splitlines(True)
        sample = "".join(last[1:][-20:] or last)  # The first may be cut.
        dialect = Detector().detect(sample, list(",;\t| "), method="consistency")
        if not dialect or not dialect.delimiter:
            raise InputError("is empty, or no table; separate the columns with commas")
        self.delimiter = dialect.delimiter
        self._find_header(lines)

    def _text(self) -> io.TextIOWrapper:
        stream = pa.input_stream(self.path, self.compression)
        return io.TextIOWrapper(stream, self.encoding, "backslashreplace")

    def _find_header(self, lines: list[str]) -> None:
        """The header is the first row with the most names. A title may lead, and units follow."""
        bare = (line.removeprefix("# ") for line in lines)  # As numpy.savetxt writes the header.
        reader = csv.reader(bare, delimiter=self.delimiter, skipinitialspace=self.delimiter != " ")
        numbered = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        records = {line: row for line, row in numbered if any(row)}
        widths = Counter(len(row) for row in records.values() if len(row) > 1)
        width = max(widths, key=lambda width: width * widths[width], default=1)

        def merit(line: int) -> tuple[int, bool]:
            words = {cell for cell in records[line] if not (_is_value(cell) or cell[0] in "[(")}
            return len(words) * (width - len(records[line]) in (0, 1)), lines[line - 1][0] != "#"

        self.skip = max(records, key=merit, default=0)
        header, units = records.get(self.skip, []), [""] * width
        is_counted = header == [str(place) for place in range(width)]  # As pandas names arrays.
        if 2 * sum(bool(c and _is_value(c)) for c in header) > len(header) and not is_counted:
            raise InputError(f"needs a header row that names each of its {width} columns")
        if twice := [key for key, count in Counter(header).items() if key and count > 1]:
            raise InputError(f"the header (line {self.skip}) names the column {twice[0]} twice")
        rows = {at: row for at, row in records.items() if at > self.skip and len(row) == width}
        if rows and not any(map(_is_datum, rows[min(rows)])):
            self.skip, units = min(rows), rows.pop(min(rows))
            self.notes.append(f"Line {self.skip} holds no numbers, and was taken for units.")
        if self.skip == max(records, default=0):
            raise InputError("is empty, or has a header but no rows")
        if len(header) < width and not any(row[-1] for row in rows.values()):
            header = [*header, ""]
        elif len(header) < width and all(row[0].isalnum() for row in rows.values()):
            header = ["", *header]
            self.notes.append(Caution("The first column was taken for R's row names."))
        self.header = header
        samples = {k: [row[at] for row in rows.values()] for at, k in enumerate(header) if k}
        self.fields = {k: _field(k, v, units[header.index(k)]) for k, v in samples.items()}
        self.gaps = {k: _vector_gap(v) for k, v in samples.items() if self.fields[k].shape}

    def count_rows(self, key: str, columns: int) -> int:
        size, expanded, rows = self.path.stat().st_size, 0, 0
        with pa.OSFile(str(self.path)) as raw, pa.input_stream(raw, self.compression) as stream:
            while block := stream.read(_BLOCK):
                codes = np.frombuffer(block, np.uint8)
                if not (ends := max(np.count_nonzero(codes == end) for end in b"\r\n")):
                    limits.check("bytes in one line", len(block), _BLOCK - 1)
                rows, expanded = rows + int(ends), expanded + len(block)
                # A good part of an archive shows how large the whole is.
                scale = size / raw.tell() if expanded > 2**28 else 1
                limits.check("bytes of text", max(size, expanded * scale), limits.MAX_TEXT_BYTES)
                limits.check_size(max(rows, rows * scale / 2) - self.skip, columns)
        return rows - self.skip

    def load(self, request: Request) -> Loaded:
        numbers: dict[str, list[np.ndarray]] = {key: [] for key in request.numbers}
        labels: dict[str, list[np.ndarray]] = {key: [] for key in request.labels}
        self.kept = np.zeros(0, bool)
        self.commas: dict[bool, str] = {}  # A cell with a comma, by whether it could be thousands.
        for batch in self._batches():
            done, is_step = len(self.kept), self._are_steps(batch, request.labels)
            self.kept = np.r_[self.kept, is_step]
            batch = (batch if is_step.all() else batch.filter(is_step)).rename_columns(self.header)
            for key, entries in request.numbers.items():
                cells = self._cells(batch[key].combine_chunks(), key)
                numbers[key].append(to_numbers(cells, self.fields[key], entries, done))
            for key, parts in labels.items():
                parts.append(to_labels(batch[key]))
        if list(self.commas) == [True]:
            raise InputError(f"{self.commas[True]} has a decimal or a thousands comma; use neither")
        joined = {key: np.concatenate(numbers.pop(key)) for key in request.numbers}
        return Loaded(joined, {key: np.concatenate(parts) for key, parts in labels.items()})

    def _are_steps(self, batch: pa.Table, ids: list[str]) -> np.ndarray:
        """Spreadsheets leave rows of bare separators, and rows of totals."""
        is_empty = np.ones(len(batch), bool)
        for column in batch.columns:
            if is_empty.any():
                is_empty &= pc.binary_length(pc.ascii_trim_whitespace(column)).to_numpy() == 0
        for cells in map(batch.column, {0, *map(self.header.index, ids)}):
            for row in np.flatnonzero(pc.match_substring_regex(cells, _SUMMARY)).tolist():
                title, around = cells[row].as_py(), cells[max(row - 1, 0) : row + 2].to_pylist()
                if around.count(title) == 1:  # Or else a whole episode bears the name.
                    is_empty[row] = True
                    self.notes.append(Caution(f"Left out, as a summary: the row {title!r}."))
        return ~is_empty

    def _cells(self, cells: pa.Array, key: str) -> pa.Array:
        if not self.fields[key].shape:
            return self._with_points(cells, key)
        cells = pc.ascii_trim(cells, _BRACKETS)
        cells = pc.if_else(pc.equal(cells, ""), None, cells)
        lists = pc.split_pattern_regex(cells, self.gaps[key])
        return pa.ListArray.from_arrays(lists.offsets, self._with_points(lists.values, key))

    def _with_points(self, cells: pa.Array, key: str) -> pa.Array:
        if b"," not in (data := bytes(cells.buffers()[2] or b"")):
            return cells
        # Beside decimal commas a point separates thousands or is a slip, so it is left to fail.
        if b"." in data:
            is_mixed = pc.any(pc.match_substring_regex(cells, r"\..*,")).as_py()
            return pc.replace_substring_regex(cells, "^([^.]*),", r"\1.") if is_mixed else cells
        given = cells.filter(pc.match_substring(cells, ","))
        is_unclear = pc.all(pc.match_substring_regex(given, _THOUSANDS)).as_py()
        self.commas.setdefault(is_unclear, f"column {key}: '{given[0]}'")
        return pc.replace_substring(cells, ",", ".")

    def _batches(self) -> Iterator[pa.Table]:
        """Every cell as text, a few megabytes at a time.

        Arrow's own streaming reads ahead in a thread, which can hang Python's exit after an error.
        """
        with self._text() as text:
            lines_before = len(list(islice(text, self.skip)))
            while block := text.read(_BLOCK):
                parts = [block, text.readline()]
                quotes, room = block.count('"') + parts[1].count('"'), _BLOCK
                # Go on to the end of a cell of several lines, unless it has none.
                while quotes % 2 and room > 0 and (line := text.readline()):
                    parts.append(line)
                    quotes, room = quotes + line.count('"'), room - len(line)
                yield self._parse(block := "".join(parts), lines_before)
                lines_before += block.count("\n")

    def _parse(self, block: str, lines_before: int) -> pa.Table:
        faults: list[tuple[str, str]] = []  # Some text that shows the line, and what is wrong.
        unclosed = "opens a quote that is not closed, and hides the rows below; remove it"

        def on_ragged(row: pyarrow.csv.InvalidRow) -> str:
            is_blank = not row.text.strip(f"{self.delimiter} \t")
            if not (faults or is_blank or re.fullmatch(r"(#(?!\d)|```).*", row.text)):
                counts = f"has {row.actual_columns} fields, but the header has {len(places)}"
                ragged = f"{counts}; the file is truncated, or a value needs quotes"
                is_open = row.text.partition("\n")[0].count('"') % 2
                faults.append(("\n" + row.text.strip("\n") + "\n", unclosed if is_open else ragged))
            return "skip"

        places, data = [str(place) for place in range(len(self.header))], block.encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data), column_names=places),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
        for cells in table.columns if '"' in block else ():
            cells = cells.filter(pc.match_substring(cells, "\n"))
            hides_row = pc.greater_equal(pc.count_substring(cells, self.delimiter), len(places) - 1)
            for cell in cells.filter(hides_row)[:1].to_pylist():
                faults.insert(0, ('"' + re.split('["\n]', cell)[0] + "\n", unclosed))
        for text, problem in faults:
            line = lines_before + f"\n{block}\n".count("\n", 0, f"\n{block}\n".find(text) + 1)
            raise InputError(f"line {line} {problem}")
        return table

    def locate(self, row: int) -> str:
        with self._text() as text:
            reader = csv.reader(islice(text, self.skip, None), delimiter=self.delimiter)
            full = (cells for cells in reader if len(cells) == len(self.header))
            next(islice(full, np.flatnonzero(self.kept)[row], None), None)
            return f" (line {self.skip + reader.line_num})"


describe = DelimitedFile


def _vector_gap(cells: list[str]) -> str:
    """Where spaces or semicolons part the numbers, a bare comma is a decimal comma."""
    is_spaced = any(re.search(r"[\s;]", cell.strip(_BRACKETS)) for cell in cells)
    return r"\s*[,;]\s+|\s*;|\s+" if is_spaced else ","


def _field(key: str, cells: list[str], unit: str) -> Field:
    given = [cell for cell in cells if cell.lower() not in MISSING]
    if given and given[0].startswith(("[", "(")):  # An array in a cell, as pandas writes one.
        entries = re.split(_vector_gap(given), given[0].strip(_BRACKETS))
        is_debit = len(entries) == 1 and given[0].startswith("(")  # A spreadsheet's (0.5).
        if not is_debit and all(map(_is_value, entries)):
            return Field.of_numbers(key, (len(entries),))
    return Field(key, "text" if given and not any(map(_is_value, given)) else "number", unit=unit)

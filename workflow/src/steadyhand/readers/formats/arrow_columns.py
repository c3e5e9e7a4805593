"""Arrow columns as NumPy arrays, for text tables and Parquet alike."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.log_file import Field

MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none")


def is_list(kind: pa.DataType) -> bool:
    return isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType)


def is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, without dictionary encoding or an extension type around it."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    return column.dictionary_decode() if isinstance(column, pa.DictionaryArray) else column


def to_numbers(column: pa.Array, field: Field, entries: list[int], offset: int = 0) -> np.ndarray:
    """(rows, entries), with NaN for what is missing and objects if text remains."""
    column, key, width = plain(column), field.key, field.width
    if not is_list(column.type):
        return _scalars(column, key)[:, None]
    counts = np.ones(len(column), dtype=np.int64)
    while is_list(column.type):  # How many values each row holds, however they are nested.
        sizes = pc.list_value_length(column).fill_null(0).to_numpy()
        totals = np.concatenate([[0], np.cumsum(sizes)])
        counts = np.diff(totals[np.concatenate([[0], np.cumsum(counts)])])
        column = column.flatten()
    if (odd := (counts != width) & (counts != 0)).any():
        found = f"{counts[odd.argmax()]} values in row {offset + odd.argmax()} of the file"
        raise InputError(f"column {key} has {found}, but {width} in the first")
    values = _scalars(column, key).reshape(-1, width)
    values = values if entries == list(range(width)) else values[:, entries]
    if counts.all():
        return values
    padded = np.full((len(counts), len(entries)), np.nan, dtype=np.result_type(values, float))
    padded[counts > 0] = values
    return padded


def to_labels(column: pa.Array) -> np.ndarray:
    """Ids as they are written, with `None` or NaN for what is missing."""
    column = plain(column)
    if is_list(column.type):
        column = pc.list_element(column, 0)
    if not is_text(column.type):
        return column.to_numpy(zero_copy_only=False)
    codes = column.cast(pa.large_string()).dictionary_encode(null_encoding="encode")
    texts = pc.utf8_normalize(pc.utf8_trim_whitespace(codes.dictionary), "NFC")
    texts = pc.if_else(pc.equal(texts, ""), None, texts)
    return texts.to_numpy(zero_copy_only=False)[codes.indices.to_numpy()]


def _scalars(column: pa.Array, key: str) -> np.ndarray:
    kind = column.type
    if pa.types.is_time(kind):
        column = column.cast(pa.time64("ns")).view(pa.duration("ns"))
    if pa.types.is_floating(kind) or pa.types.is_temporal(kind):
        return column.to_numpy(zero_copy_only=False)
    # A float would round a time in nanoseconds.
    is_clock = names.called(names.CLOCK, key) or names.called(names.STEP, key)
    for number in [pa.int64()] * bool(is_clock) + [pa.float64()]:
        with suppress(pa.ArrowInvalid):
            column[:100].cast(number, safe=number == pa.int64())  # A failing cast is slow.
            return column.cast(number, safe=number == pa.int64()).to_numpy(zero_copy_only=False)
    written = pc.replace_substring(pc.utf8_trim_whitespace(column.cast(pa.string())), "−", "-")
    lower = pc.ascii_lower(written)
    text = pc.if_else(pc.is_in(lower, pa.array(MISSING)), None, written)
    for word, digit in (("true", "1"), ("false", "0")):
        text = pc.if_else(pc.equal(lower, word), digit, text)
    if not text.equals(column):
        return _scalars(text, key)
    return to_labels(pc.utf8_slice_codeunits(text, 0, 64))

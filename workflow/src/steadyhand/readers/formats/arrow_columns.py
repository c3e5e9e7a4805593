"""Arrow columns as NumPy arrays, for text tables and Parquet alike."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from steadyhand.errors import InputError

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


def to_numbers(column: pa.Array, key: str, width: int, first_row: int = 0) -> np.ndarray:
    """(rows,) or (rows, width), with NaN for what is missing and objects if text remains."""
    column = plain(column)
    if not is_list(column.type):
        return _scalars(column)
    counts = np.ones(len(column), dtype=np.int64)
    while is_list(column.type):  # How many values each row holds, however they are nested.
        sizes = pc.list_value_length(column).fill_null(0).to_numpy()
        totals = np.concatenate([[0], np.cumsum(sizes)])
        counts = np.diff(totals[np.concatenate([[0], np.cumsum(counts)])])
        column = column.flatten()
    if (odd := (counts != width) & (counts != 0)).any():
        raise InputError(
            f"column {key} has {counts[odd.argmax()]} values in row {first_row + odd.argmax()} "
            f"of the file, but {width} in the first"
        )
    values = _scalars(column).reshape(-1, width)
    if counts.all():
        return values
    padded = np.full((len(counts), width), np.nan, dtype=np.result_type(values, float))
    padded[counts > 0] = values
    return padded


def to_labels(column: pa.Array) -> np.ndarray:
    """Ids as they are written, with `None` or NaN for what is missing."""
    column = plain(column)
    if is_list(column.type):
        column = pc.list_element(column, 0)
    if is_text(column.type):
        column = pc.ascii_trim_whitespace(column.cast(pa.large_string()))
        column = pc.if_else(pc.equal(column, ""), None, column)
    return column.to_numpy(zero_copy_only=False)


def _scalars(column: pa.Array) -> np.ndarray:
    if pa.types.is_temporal(column.type):
        column = column.view(pa.int64() if column.type.bit_width == 64 else pa.int32())
    if pa.types.is_floating(column.type):
        return column.to_numpy(zero_copy_only=False)
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    written = pc.replace_substring(pc.ascii_trim_whitespace(column.cast(pa.string())), "−", "-")
    lower = pc.ascii_lower(written)
    text = pc.if_else(pc.is_in(lower, pa.array(MISSING)), None, written)
    for word, digit in (("true", "1"), ("false", "0")):
        text = pc.if_else(pc.equal(lower, word), digit, text)
    with suppress(pa.ArrowInvalid):
        text = text.cast(pa.float64())
    return text.to_numpy(zero_copy_only=False)

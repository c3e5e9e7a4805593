"""A caller's lists, tensors and data frames as NumPy arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from steadyhand.errors import InputError

Bounds = tuple[np.ndarray, np.ndarray]  # Low and high, for each action.


def as_numbers(values: Any, what: str) -> np.ndarray:
    if hasattr(values, "detach"):  # A torch tensor, maybe on a GPU or in a graph.
        values = values.detach().cpu().double().numpy()
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{what} are not a table of numbers: {error}") from error


def default_names(role: str, columns: int) -> tuple[str, ...]:
    return tuple(f"{role}_{column}" for column in range(columns))


def labels_of(values: Any) -> tuple[str, ...]:
    """The names in a data frame, in a row of one or in a dict. Numbers are places, not names."""
    labels = tuple(values.keys() if hasattr(values, "keys") else getattr(values, "columns", ()))
    return labels if all(isinstance(label, str) for label in labels) else ()


def by_name(values: Any, names: Sequence[str], what: str) -> np.ndarray:
    """These columns of labelled values, in this order, along the last axis."""
    labels = labels_of(values)
    if wrong := [name for name in names if labels.count(name) != 1]:
        raise InputError(
            f"{what} need one column named {wrong[0]!r}, but have {', '.join(labels)}; "
            "rename them, or pass a plain array to match columns by their order"
        )
    return np.moveaxis(as_numbers([as_numbers(values[name], what) for name in names], what), 0, -1)

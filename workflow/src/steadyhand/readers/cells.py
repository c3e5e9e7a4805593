"""Turning a loaded column into numbers."""

import numpy as np
import pandas as pd


def as_floats(values: np.ndarray) -> np.ndarray:
    """An empty cell gives NaN, and text that is no number gives infinity."""
    if values.dtype.kind in "biuf":
        return values.astype(np.float64, copy=False)
    cells = pd.Series(values.ravel(), dtype=object)
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(np.float64)
    return np.where(np.isnan(numbers) & cells.notna(), np.inf, numbers).reshape(values.shape)


def as_clock(values: np.ndarray) -> np.ndarray | None:
    """Step numbers, times or ISO dates as numbers. `None` if the column is none of these."""
    numbers = as_floats(values).ravel()
    if np.isfinite(numbers).any():
        return numbers
    dates = pd.to_datetime(pd.Series(values.ravel()), format="ISO8601", errors="coerce", utc=True)
    return None if dates.isna().all() else (dates - dates.min()).dt.total_seconds().to_numpy()

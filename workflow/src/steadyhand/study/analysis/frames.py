"""The workflow's CSV tables as data frames."""

import os

import pandas as pd

from steadyhand.files.atomic import atomic_path


def read_frame(path: str | os.PathLike[str]) -> pd.DataFrame:
    # Names stay text, also where they look like a number or a missing value.
    names = dict.fromkeys(("study", "noise", "method", "rival"), str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=["", "nan"])


def write_frame(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    with atomic_path(path) as scratch:
        frame.to_csv(scratch, index=False, float_format="%.8g", lineterminator="\n")

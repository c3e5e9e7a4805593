"""The workflow's CSV tables as data frames."""

import os

import pandas as pd

from steadyhand.atomic import atomic_path


def read_frame(path: str | os.PathLike[str]) -> pd.DataFrame:
    # Names stay text, also where they look like a number or a missing value.
    return pd.read_csv(path, converters=dict.fromkeys(("study", "noise", "method"), str))


def write_frame(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    with atomic_path(path) as scratch:
        frame.to_csv(scratch, index=False, float_format="%.8g", lineterminator="\n")

"""A pandas DataFrame, and the project's own demonstration files as one."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from steadyhand.errors import InputError
from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.readers.formats.columnar import ColumnarFile
from steadyhand.readers.log_file import Loaded, Request


class Frame(ColumnarFile):
    def __init__(self, path: Path, frame: pd.DataFrame) -> None:
        titles = ["_".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
        frame = frame.set_axis([title.strip("_") or title for title in titles], axis=1)
        if len(twice := frame.columns[frame.columns.duplicated()]):
            raise InputError(f"names the column {twice[0]} twice")
        if isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex):
            frame = frame.rename_axis(frame.index.name or "timestamp")
        frame = frame.reset_index([n for n in frame.index.names if n and n not in frame])
        super().__init__(path, pa.table({str(key): _arrow(frame[key]) for key in frame}))


class StoredDemonstrations(Frame):
    layout = "the stored lengths"

    def __init__(self, path: Path) -> None:
        self.demos = demos = load_demonstrations(path)
        columns = dict(zip(demos.state_names, demos.states.T, strict=True))
        columns |= zip(demos.action_names, demos.actions.T, strict=True)
        super().__init__(path, pd.DataFrame({"step": demos.tick_of_row} | columns))
        self.fps = demos.step_seconds and 1 / demos.step_seconds

    def load(self, request: Request) -> Loaded:
        return super().load(request)._replace(episodes=self.demos.episode_of_row)


def _arrow(column: pd.Series) -> pa.Array:
    try:
        return pa.array(column, from_pandas=True)
    except pa.ArrowException:  # Numbers mixed with text, or objects such as images.
        return pa.array([str(c) if pd.api.types.is_scalar(c) else "object" for c in column])


describe = StoredDemonstrations

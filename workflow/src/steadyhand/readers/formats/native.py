"""The project's own demonstration files, for choosing among their columns."""

from pathlib import Path

import numpy as np

from steadyhand.errors import InputError
from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.readers.log_file import Field, LogFile, Request, Table


class NativeFile(LogFile):
    layout = "the stored lengths"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            self.demos = demos = load_demonstrations(path)
        except InputError as error:
            raise InputError(str(error).removeprefix(f"{path}: ")) from error
        self.columns = dict(zip(demos.state_names, demos.states.T, strict=True))
        self.columns |= zip(demos.action_names, demos.actions.T, strict=True)
        self.fields = {key: Field(key, "number") for key in self.columns}

    def count_rows(self, key: str) -> int:
        return len(self.demos.states)

    def load(self, request: Request) -> Table:
        numbers, labels = (
            {key: self.columns[key] for key in keys} for keys in (request.numbers, request.labels)
        )
        return Table(numbers, labels, np.asarray(self.demos.episode_of_row))


describe = NativeFile

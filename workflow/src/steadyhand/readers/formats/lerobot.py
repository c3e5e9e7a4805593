"""LeRobot v2 and v3: Parquet files that `meta/info.json` locates and whose entries it names."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from steadyhand.errors import InputError
from steadyhand.readers.log_file import LogFile

INFO = Path("meta", "info.json")


class Dataset:
    def __init__(self, root: Path) -> None:
        info = json.loads((root / INFO).read_bytes())
        try:
            pattern = re.sub(r"\{.*?\}", "*", info.get("data_path") or "data/*/*.parquet")
            features = info.get("features", {}).items()
            self.labels = {key: _flat(feature.get("names")) for key, feature in features}
        except (AttributeError, TypeError) as error:
            raise InputError("is not a LeRobot description") from error
        self.paths = [path for path in root.glob(pattern) if not path.name.startswith(".")]
        if not self.paths:
            raise InputError(f"the data files that it lists, {pattern}, are missing")

    def name_entries(self, file: LogFile) -> None:
        for key, field in file.fields.items():
            labels = self.labels.get(key, ())
            # Many data sets name only the axis, as in ["motors"].
            if field.shape and len(set(labels)) == len(labels) == field.width:
                file.fields[key] = replace(field, labels=labels)


def _flat(labels: Any) -> tuple[str, ...]:
    """Names come as a list, a list of lists, {"motors": [...]} or {name: position}."""
    if isinstance(labels, dict):
        are_positions = all(isinstance(value, int) for value in labels.values())
        labels = sorted(labels, key=labels.__getitem__) if are_positions else list(labels.values())
    if isinstance(labels, list):
        return tuple(label for part in labels for label in _flat(part))
    return () if labels is None else (str(labels),)

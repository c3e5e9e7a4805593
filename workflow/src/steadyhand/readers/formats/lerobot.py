"""LeRobot v2 and v3: Parquet files that `meta/info.json` locates and whose entries it names."""

import json
import re
from pathlib import Path
from typing import Any

from steadyhand.errors import InputError
from steadyhand.readers.log_file import Field, LogFile

INFO = Path("meta", "info.json")


class Dataset:
    def __init__(self, root: Path) -> None:
        info = json.loads((root / INFO).read_bytes())
        try:
            pattern = re.sub(r"\{.*?\}", "*", info.get("data_path") or "data/*/*.parquet")
            features = info.get("features", {}).items()
            self.labels = {key: _flat(feature.get("names")) for key, feature in features}
            self.cameras = [k for k, each in features if each.get("dtype") in ("video", "image")]
            self.fps = float(info.get("fps") or 0)
            self.episodes = int(info.get("total_episodes") or 0)
        except (AttributeError, TypeError) as error:
            raise InputError("is not a LeRobot description") from error
        self.paths = [path for path in root.glob(pattern) if not path.name.startswith(".")]
        if not self.paths:
            raise InputError(f"the data files that it lists, {pattern}, are missing")

    def annotate(self, files: dict[str, LogFile]) -> dict[str, LogFile]:
        for file in files.values():
            file.fps, file.promised_episodes = self.fps, self.episodes
            for key, field in file.fields.items():
                labels = self.labels.get(key, ())
                # Many data sets name only the axis, as in ["motors"].
                if field.shape and len(set(labels)) == len(labels) == field.width:
                    field.labels = labels
            file.fields |= {key: Field(key, "image") for key in self.cameras}
        return files


def _flat(labels: Any) -> tuple[str, ...]:
    """Names come as a list, a list of lists, {"motors": [...]} or {name: position}."""
    if isinstance(labels, dict):
        are_positions = all(isinstance(value, int) for value in labels.values())
        labels = sorted(labels, key=labels.__getitem__) if are_positions else list(labels.values())
    if isinstance(labels, list):
        return tuple(label for part in labels for label in _flat(part))
    return () if labels is None else (str(labels),)

"""Which files count as logs, by name alone. The workflow's launcher asks, so no NumPy here."""

import re
from pathlib import Path

# Each module in `formats` has `describe(path)`, and is imported only when it is needed.
FORMATS = {
    "delimited": (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".txt"),
    "columnar": (".parquet", ".pq", ".arrow", ".feather"),
    "hdf5": (".hdf5", ".h5", ".hdf"),
    "npz": (".npz",),
    "zarr": (".zarr", ".zip"),
    "matlab": (".mat",),
    "in_memory": (".safetensors",),
}


def format_of(path: Path) -> str | None:
    if path.is_dir():
        return "zarr" if (path / ".zgroup").exists() or (path / "zarr.json").exists() else None
    return next((name for name, ends in FORMATS.items() if path.name.lower().endswith(ends)), None)


def list_folder(root: Path) -> tuple[list[Path], list[str], list[Path]]:
    """The logs, the names of the other files, and the folders, from `root` down."""
    logs, others, folders, seen = [], [], [root], {root.resolve()}
    for folder in folders:
        for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path)):
            if path.name.startswith((".", "~$")) or path.resolve() in seen:
                continue
            seen.add(path.resolve())
            # In a folder, a .txt file is a README and a .safetensors file a policy.
            if format_of(path) and not re.search(r"(txt|safetensors|(?<!zarr).zip)$", path.name):
                logs.append(path)
            elif path.is_dir():
                folders.append(path)
            elif path.name != "metadata.json":
                others.append(path.relative_to(root).as_posix())
    return logs, others, folders

"""HDF5: a group an episode (Minari, robomimic, ManiSkill), or flat arrays (D4RL, ALOHA)."""

from pathlib import Path

import h5py

from steadyhand.errors import InputError
from steadyhand.readers.formats.arrays import arrange
from steadyhand.readers.log_file import LogFile


def describe(path: Path) -> LogFile:
    try:
        with h5py.File(path) as file:
            keys = _leaves(file)
    except OSError as error:
        if isinstance(error, BlockingIOError) or "already open for write" in str(error):
            raise InputError("a recorder holds it open, or ended without closing it") from error
        raise
    return arrange(path, lambda: h5py.File(path), keys)


def _leaves(group: h5py.Group, follow_links: bool = True) -> list[str]:
    """The names of arrays and empty groups. Opening each would take far longer."""
    links: dict[str, int] = {}
    group.id.links.visit(lambda key, info: links.update({key.decode(): info.type}), info=True)
    keys = list(links)
    for key, kind in links.items():
        if follow_links and kind != h5py.h5l.TYPE_HARD and isinstance(group.get(key), h5py.Group):
            keys += [f"{key}/{inner}" for inner in _leaves(group[key], follow_links=False)]
    parents = {key.rpartition("/")[0] for key in keys}
    return [key for key in keys if key not in parents]

"""HDF5: a group an episode (Minari, robomimic, ManiSkill), or flat arrays (D4RL, ALOHA)."""

from pathlib import Path

import h5py

from steadyhand.readers import names
from steadyhand.readers.formats.arrays import Grouped, Header, arrange
from steadyhand.readers.log_file import LogFile


def describe(path: Path) -> LogFile:
    with _open(path) as file:
        for parent in (file.get("data"), file, *_only_child(file)):
            if isinstance(parent, h5py.Group) and (groups := _episode_groups(parent)):
                episodes = {name: (f"{parent.name.rstrip('/')}/{name}/", "") for name in groups}
                return Grouped(path, _open, _headers(parent[groups[0]]), episodes)
        return arrange(path, _open, _headers(file))


def _open(path: Path) -> h5py.File:
    return h5py.File(path, "r")


def _only_child(group: h5py.Group) -> list[h5py.HLObject]:
    return list(group.values()) if len(group) == 1 else []


def _episode_groups(parent: h5py.Group) -> list[str]:
    """The groups that hold a state or an action, and their numbered siblings."""
    children = sorted(parent, key=names.natural)
    if any(map(names.has_role, children)):
        return []
    groups = [name for name in children if isinstance(parent[name], h5py.Group)]
    numbered = [name for name in groups if name[-1].isdecimal()]
    holders = {name for name in groups if any(map(names.has_role, parent[name]))}
    stems = {names.stem(name) for name in holders or numbered}
    return [name for name in groups if name in holders or names.stem(name) in stems]


def _headers(group: h5py.Group) -> dict[str, Header]:
    headers = {}

    def visit(key: str, _: object) -> None:
        if isinstance(array := group.get(key), h5py.Dataset):
            is_text = h5py.check_string_dtype(array.dtype) is not None
            headers[key] = Header.of(array, objects="text" if is_text else "other")

    group.visititems_links(visit)
    return headers

"""HDF5: a group an episode (Minari, robomimic, ManiSkill), or flat arrays (D4RL, ALOHA)."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import h5py

from steadyhand.readers import names
from steadyhand.readers.formats.arrays import Grouped, Header, arrange
from steadyhand.readers.log_file import LogFile


def describe(path: Path) -> LogFile:
    with _open(path) as file:
        for parent in (file.get("data"), file, *_only_child(file)):
            if isinstance(parent, h5py.Group) and (groups := _episode_groups(parent)):
                if len(groups) == 1 and not any(map(str.isdecimal, groups[0])):
                    return _flat_within(path, file, parent[groups[0]])
                episodes = {name: (f"{parent.name.rstrip('/')}/{name}/", "") for name in groups}
                return Grouped(path, _open, _headers(parent[groups[0]]), episodes)
        return arrange(path, _open, _headers(file))


@contextmanager
def _open(path: Path, group: str = "/") -> Iterator[h5py.Group]:
    with h5py.File(path, "r") as file:
        yield file[group]


def _flat_within(path: Path, file: h5py.Group, group: h5py.Group) -> LogFile:
    """One group such as `data` holds every episode. Keys outside it start with a slash."""
    inside = f"{group.name}/"
    headers = {f"/{key}".removeprefix(inside): each for key, each in _headers(file).items()}
    return arrange(path, partial(_open, group=group.name), headers)


def _only_child(group: h5py.Group) -> list[h5py.HLObject]:
    return list(group.values()) if len(group) == 1 else []


def _episode_groups(parent: h5py.Group) -> list[str]:
    """The groups that hold a state or an action, and their numbered siblings."""
    children = sorted(parent, key=names.natural)
    if any(map(names.has_role, children)):
        return []
    # Opening one member of each numbered family is enough, and far quicker than opening all.
    examples = {names.stem(name): name for name in reversed(children)}.values()
    groups = [name for name in examples if isinstance(parent[name], h5py.Group)]
    holders = [name for name in groups if any(map(names.has_role, parent[name]))]
    numbered = [name for name in groups if name[-1].isdecimal()]
    stems = {names.stem(name) for name in holders or numbered}
    return [name for name in children if names.stem(name) in stems]


def _headers(group: h5py.Group) -> dict[str, Header]:
    headers = {}

    def visit(key: str, _: object) -> None:
        if isinstance(array := group.get(key), h5py.Dataset):
            is_text = h5py.check_string_dtype(array.dtype) is not None
            headers[key] = Header.of(array, objects="text" if is_text else "other")

    group.visititems_links(visit)
    return headers

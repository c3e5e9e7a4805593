"""Finding the columns that a user names."""

from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from steadyhand.errors import InputError
from steadyhand.readers import names
from steadyhand.readers.log_file import Column, Field

Names = str | Sequence[str] | None  # One string may hold several names, with commas between.


def find(wanted: str | Sequence[str], fields: dict[str, Field], option: str) -> list[Column]:
    """The columns that keys, column names, groups or wildcards stand for, in the order given."""
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in fields else [name.strip() for name in wanted.split(",")]
    usable = {
        key: field
        for key, field in fields.items()
        # A long vector such as `depth_scan` may only look like an image: the user knows.
        if field.kind in ("number", "text")
        or (len(field.shape) == 1 and field.width < 10**5 and key in str(wanted))
    }
    columns = [column for field in usable.values() for column in field.columns]
    by_name = {column.name: column for column in columns}
    found: list[Column] = []
    missing = []
    for name in filter(None, map(str, wanted)):
        if name in fields and name not in usable:
            raise InputError(f"{name} cannot serve as --{option}: {describe([fields[name]])}")
        matches = [by_name[name]] if name in by_name else _matches(name, columns)
        found += matches
        missing += [] if matches else [name]
    if missing or not found:
        raise InputError(
            f"no {option.removesuffix('s')} column named {names.listing(missing)}; "
            f"choose with --{option} from {describe(fields.values())}"
        )
    return list(dict.fromkeys(found))


def _matches(name: str, columns: list[Column]) -> list[Column]:
    """Try ever looser readings of the name, and stop at the first that finds something."""
    spelling = names.words(name)
    is_pattern = "*" in name or "?" in name
    readings: list[Callable[[Column], bool]] = [
        lambda column: column.key == name,
        lambda column: spelling in (names.words(column.key), names.words(column.name)),
        lambda column: column.key.startswith((f"{name.rstrip('/')}/", f"{name}.")),
        lambda column: names.stem(column.key) == spelling,
        lambda column: column.key.endswith(f"/{name}") and "next" not in names.words(column.key),
    ]
    if is_pattern:
        readings = [lambda column: fnmatchcase(column.key, name) or fnmatchcase(column.name, name)]
    for reading in readings:
        if matches := {column.name: column for column in columns if reading(column)}:
            return [matches[each] for each in names.in_column_order(matches)]
    return []


def describe(fields: Iterable[Field]) -> str:
    """Keys for a message, with the reason why one cannot be a state or an action."""
    remarks = {
        "text": " (text)",
        "image": " (an image, or over the limit on columns)",
        "pickle": " (pickled, so never loaded)",
        "other": " (not numbers)",
    }
    return names.listing(field.key + remarks.get(field.kind, "") for field in fields)

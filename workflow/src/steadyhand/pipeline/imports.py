"""The files that a script's result depends on, derived from its imports."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from steadyhand import _HOMES
from steadyhand.pipeline.signatures import literal, parse
from steadyhand.plugins import LIBRARY, plugins

FITTING = LIBRARY / "fitting.py"


@cache
def dependencies(*roots: Path) -> tuple[Path, ...]:
    """The roots and every file of the library that they use, directly or not."""
    found, waiting = set(roots), list(roots)
    while waiting:
        new = _used_by(waiting.pop()) - found
        found |= new
        waiting += [file for file in new if file.suffix == ".py"]
    return tuple(sorted(found))


@cache
def _used_by(file: Path) -> frozenset[Path]:
    nodes = list(_executed(parse(file)))
    used = {path for name in _imported_names(nodes, file) for path in _files_behind(name)}
    if file.is_relative_to(LIBRARY):
        texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
        texts.add("__init__.py")  # The files beside it that it names: templates, tables, formats.
        used |= {path for path in file.parent.iterdir() if path.is_file() and path.name in texts}
        used |= {path for path in file.parent.glob("formats/*.py") if path.stem in texts}
        if FITTING in used:  # `fit` loads a method by its name, which no import shows.
            named = {method for name, method in plugins("methods").items() if name in texts}
            used |= named or {plugins("methods")[literal(FITTING, "DEFAULT_METHOD")]}
    return frozenset(used)


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    """Every node, those in functions too, but for the bodies of `if TYPE_CHECKING:`."""
    yield node
    skipped = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if skipped else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _executed(child)


def _imported_names(nodes: list[ast.AST], file: Path) -> Iterator[str]:
    renamings = (node for node in nodes if isinstance(node, ast.alias))
    aliases = {each.asname or each.name for each in renamings if each.name == LIBRARY.name}
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(LIBRARY.parent).parts[: -node.level] if node.level else ()
            module = ".".join([*package, node.module] if node.module else package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            yield f"{LIBRARY.name}.{node.attr}"


@cache
def _files_behind(name: str) -> list[Path]:
    """The library's files that run when this dotted name is imported."""
    package, _, rest = name.partition(".")
    if package != LIBRARY.name:
        return []
    parts = [package, *_HOMES.get(rest, rest).split(".")]  # `steadyhand.fit` lives in `fitting`.
    stems = (LIBRARY.parent.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))
    files = (file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")))
    return [file for file in files if file.is_file()]

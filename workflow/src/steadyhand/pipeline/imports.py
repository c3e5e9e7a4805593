"""The files that a script's result depends on, derived from its imports."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from steadyhand.pipeline.source import LIBRARY, parse, plugins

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
        texts = _texts(nodes)
        beside = (path for path in file.parent.iterdir() if path.is_file())
        used |= {path for path in beside if path.name in texts}  # Templates and tables.
        if FITTING in used:
            used |= _methods_named(texts) or _methods_named(_texts(list(ast.walk(parse(FITTING)))))
    return frozenset(used)


def _texts(nodes: list[ast.AST]) -> set[object]:
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


def _methods_named(texts: set[object]) -> set[Path]:
    """`fit` loads a method by its name, which no import shows."""
    return {file for name, file in plugins("methods").items() if name in texts}


def _executed(node: ast.AST) -> Iterator[ast.AST]:
    """Every node, those in functions too, but for the bodies of `if TYPE_CHECKING:`."""
    yield node
    skipped = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    for child in node.orelse if skipped else ast.iter_child_nodes(node):  # type: ignore[attr-defined]
        yield from _executed(child)


def _imported_names(nodes: list[ast.AST], file: Path) -> Iterator[str]:
    aliases = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
            aliases |= {
                each.asname or each.name for each in node.names if each.name == LIBRARY.name
            }
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(LIBRARY.parent).parts[: -node.level] if node.level else ()
            module = ".".join([*package, node.module] if node.module else package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            yield f"{LIBRARY.name}.{node.attr}"


@cache
def _files_behind(name: str) -> list[Path]:
    """The library's files that run when this dotted name is imported."""
    parts = _lazy_names().get(name, name).split(".")
    if parts[0] != LIBRARY.name:
        return []
    stems = (LIBRARY.parent.joinpath(*parts[:end]) for end in range(1, len(parts) + 1))
    candidates = (
        file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))
    )
    return [file for file in candidates if file.is_file()]


@cache
def _lazy_names() -> dict[str, str]:
    """Where `steadyhand.fit` and its like live, as the package declares it to type checkers."""
    nodes = ast.walk(parse(LIBRARY / "__init__.py"))
    return {
        f"{LIBRARY.name}.{alias.name}": node.module
        for node in nodes
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
    }

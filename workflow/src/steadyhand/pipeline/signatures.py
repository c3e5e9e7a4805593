"""What a method or task file offers, read from its source: options, needs and constants."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from steadyhand.errors import InputError
from steadyhand.pipeline.source import parse

JSON_TYPES = {
    "None": "null",
    "Sequence": "array",
    "bool": "boolean",
    "float": "number",
    "int": "integer",
    "list": "array",
    "str": "string",
    "tuple": "array",
}


@dataclass(frozen=True)
class Option:
    required: bool
    schema: dict[str, Any]  # Empty, and so open to any value, unless the annotation is plain.


def options_of(file: Path, function: str) -> dict[str, Option]:
    """The keyword-only parameters of a top-level function."""
    for node in parse(file).body:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            pairs = zip(node.args.kwonlyargs, node.args.kw_defaults, strict=True)
            return {
                each.arg: Option(default is None, _schema(each.annotation, file))
                for each, default in pairs
            }
    raise InputError(f"{file} must define a function {function}; see docs/extending.md")


def defines(file: Path, name: str) -> bool:
    """Whether the module binds this name, by `def`, import or assignment."""
    for node in parse(file).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return True
        if isinstance(node, ast.ImportFrom) and name in (a.asname or a.name for a in node.names):
            return True
    return _assigned(file, name) is not None


def literal(file: Path, name: str) -> Any:
    try:
        return ast.literal_eval(_assigned(file, name) or "")
    except (ValueError, SyntaxError):
        raise InputError(
            f"{file} must set {name} to plain numbers; see docs/extending.md"
        ) from None


def _assigned(file: Path, name: str) -> ast.expr | None:
    for node in parse(file).body:
        if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets):
            return node.value
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.target) == name:
            return node.value
    return None


def _schema(annotation: ast.expr | None, file: Path) -> dict[str, Any]:
    match annotation:
        case ast.BinOp(left, ast.BitOr(), right):
            sides = [_schema(left, file), _schema(right, file)]
            if all(set(side) == {"type"} for side in sides):
                return {"type": [*sides[0]["type"], *sides[1]["type"]]}
            return {"anyOf": sides} if all(sides) else {}
        case ast.Subscript(ast.Name("Literal"), choices):
            values = ast.literal_eval(choices)
            return {"enum": list(values) if isinstance(values, tuple) else [values]}
        case ast.Name(name) if name not in JSON_TYPES:
            return _schema(_assigned(file, name), file)
        case ast.Name(name) | ast.Subscript(ast.Name(name)) if name in JSON_TYPES:
            return {"type": [JSON_TYPES[name]]}
        case ast.Constant(None):
            return {"type": ["null"]}
    return {}

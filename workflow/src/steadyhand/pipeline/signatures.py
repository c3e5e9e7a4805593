"""What a method or task file offers, read from its source: options, needs and constants."""

import ast
import symtable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from steadyhand.errors import InputError

JSON_TYPES = {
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


@cache
def parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), file)
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None


def options_of(file: Path, function: str) -> dict[str, Option]:
    """The parameters that follow a top-level function's data and seeds. "**" takes any name."""
    for node in parse(file).body:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            args, first = node.args, 2 if function == "fit" else 1
            defaults = [None] * (len(args.args) - len(args.defaults)) + args.defaults
            pairs = [*zip(args.args + args.kwonlyargs, defaults + args.kw_defaults, strict=True)]
            return {
                each.arg: Option(default is None, _schema(each.annotation, file))
                for each, default in pairs[first - len(args.posonlyargs) :]
            } | ({"**": Option(False, {})} if args.kwarg else {})
    raise InputError(f"{file} must define a function {function}; see docs/extending.md")


def defines(file: Path, name: str) -> bool:
    """Whether the module binds this name, by `def`, import or assignment."""
    symbols = symtable.symtable(ast.unparse(parse(file)), str(file), "exec").get_symbols()
    return any(each.get_name() == name and each.is_local() for each in symbols)


def literal(file: Path, name: str) -> Any:
    try:
        return ast.literal_eval(_assigned(file, name) or "")
    except ValueError, SyntaxError:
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

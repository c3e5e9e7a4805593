"""Checking values against a JSON Schema, with messages for people who write YAML."""

import math
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match

from steadyhand.errors import InputError
from steadyhand.pipeline.messages import Key, complaint, unknown, wrong_type

TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "nothing",
    "number": "a number",
    "object": "keys with values",
    "string": "text",
}
# JSON Schema counts 5.0 as an integer; `range` and file names do not.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) in (int, float) and not math.isnan(value),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


def check(value: Any, schema: dict[str, Any], key: Key = ()) -> None:
    """Raise an InputError for the most telling fault of `value`, which stands at `key`."""
    errors = list(_Validator(schema).iter_errors(value))
    # A misspelt key is also a missing one, and the spelling is the cause.
    misspelt = [error for error in errors if error.validator == "additionalProperties"]
    if errors:
        raise _explain(best_match(misspelt or errors), key)


def _explain(error: ValidationError, root: Key) -> InputError:
    key = [*root, *error.absolute_path]
    schema: Any = error.schema
    if "propertyNames" in error.absolute_schema_path and "expected" in schema:
        return wrong_type([*key, str(error.instance)], error.instance, schema["expected"])
    if error.validator == "additionalProperties":
        known = schema["properties"]
        return unknown(
            [*key, next(name for name in error.instance if name not in known)], "key", known
        )
    if error.validator == "required":
        missing = ", ".join(name for name in schema["required"] if name not in error.instance)
        return complaint(key, f"lacks {missing}{schema.get('hint', '')}")
    if error.validator == "not":
        return wrong_type(key, error.instance, schema["not"]["expected"])
    if "expected" in schema:
        return wrong_type(key, error.instance, schema["expected"])
    if error.validator == "type":
        types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        names = [TYPE_NAMES[name] for name in types if name != "null"]
        return wrong_type(key, error.instance, " or ".join(names))
    return complaint(key, error.message)


def with_defaults(value: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """A copy of `value` in which each missing key has the default that `schema` states."""
    properties = schema["properties"].items()
    return {name: each["default"] for name, each in properties if "default" in each} | value

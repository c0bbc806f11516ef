"""A tool's JSON Schema, in the small subset that every client accepts."""

from collections.abc import Callable
from functools import cache
from inspect import cleandoc
from typing import Any

from hypotree.tools.base import Tool

# Limits that no sensible call meets are enforced, but not spent on every agent's context.
_LEFT_OUT = frozenset({"title", "$defs", "maxLength", "maxItems", "additionalProperties"})
_LARGEST_STATED_MAXIMUM = 100
_OBVIOUS_MINIMUMS = (0, 1)


def description(tool: type[Tool]) -> str:
    return " ".join(cleandoc(tool.__doc__ or "").split())


@cache
def input_schema(tool: type[Tool]) -> dict[str, Any]:
    return _brief(with_every_limit(tool))


def with_every_limit(tool: type[Tool]) -> dict[str, Any]:
    full = tool.model_json_schema()
    definitions = full.get("$defs", {})
    for schema in (full, *definitions.values()):
        schema.pop("description", None)
    return _plain(full, definitions)


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The schema without `$ref` and `anyOf`: an optional field is simply not required."""
    schema = dict(schema)
    if options := schema.pop("anyOf", None):
        schema = next(option for option in options if option.get("type") != "null") | schema
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    if not schema.get("default"):
        schema.pop("default", None)
    return _within(schema, lambda part: _plain(part, definitions))


def _brief(schema: dict[str, Any]) -> dict[str, Any]:
    schema = {key: value for key, value in schema.items() if key not in _LEFT_OUT}
    if schema.get("maximum", 0) > _LARGEST_STATED_MAXIMUM:
        del schema["maximum"]
    if schema.get("type") == "integer" and schema.get("minimum") in _OBVIOUS_MINIMUMS:
        del schema["minimum"]
    return _within(schema, _brief)


def _within(
    schema: dict[str, Any], change: Callable[[dict[str, Any]], dict[str, Any]]
) -> dict[str, Any]:
    if "items" in schema:
        schema["items"] = change(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: change(part) for name, part in schema["properties"].items()}
    return schema

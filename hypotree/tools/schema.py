"""A tool's JSON Schema, in the small subset that every client accepts."""

from collections.abc import Callable, Mapping
from functools import cache
from inspect import cleandoc
from typing import Any

from hypotree.tools.base import Tool
from hypotree.views.bounds import without_empty

# Limits that no sensible call meets are enforced, but not spent on every agent's context.
# Gemini refuses a schema with an exclusive limit.
_LEFT_OUT = frozenset(
    {"title", "$defs", "maxLength", "minLength", "maxItems", "minItems", "additionalProperties"}
    | {"exclusiveMinimum", "exclusiveMaximum"}
)
_DETAILS = frozenset({"minimum", "maximum", "default", "description"})
_LARGEST_STATED_MAXIMUM = 100
_OBVIOUS_MINIMUMS = (0, 1)


def description(tool: type[Tool]) -> str:
    return " ".join(cleandoc(tool.__doc__ or "").split())


@cache
def input_schema(tool: type[Tool]) -> dict[str, Any]:
    schema = _with_bare_repeats(_brief(with_every_limit(tool)))
    return schema if tool.listed_fields is None else _only(tool.listed_fields, schema)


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


def _with_bare_repeats(schema: dict[str, Any]) -> dict[str, Any]:
    """A batch repeats the fields of a single call, and need not describe them again."""
    single = schema.get("properties", {})
    for batch in (field["items"] for field in single.values() if "items" in field):
        for name, field in batch.get("properties", {}).items():
            if field == single.get(name):
                batch["properties"][name] = {k: field[k] for k in ("type", "items") if k in field}
    return schema


def _only(fields: Mapping[str, str], schema: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Keep the fields named, such as `hypotheses.metric.name`, with the descriptions given."""
    schema = {key: value for key, value in schema.items() if key not in _DETAILS}
    if "items" in schema:
        schema["items"] = _only(fields, schema["items"], prefix)
    for name, part in schema.pop("properties", {}).items():
        if (path := prefix + name) in fields:
            shown = _only(fields, part, f"{path}.") | without_empty({"description": fields[path]})
            schema.setdefault("properties", {})[name] = shown
    if "properties" not in schema:
        schema.pop("required", None)
    return schema


def _within(
    schema: dict[str, Any], change: Callable[[dict[str, Any]], dict[str, Any]]
) -> dict[str, Any]:
    if "items" in schema:
        schema["items"] = change(schema["items"])
    if "properties" in schema:
        schema["properties"] = {name: change(part) for name, part in schema["properties"].items()}
    return schema

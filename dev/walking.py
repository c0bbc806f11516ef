"""Every tool, argument and command, as the reference pages and the promises both list them."""

from collections.abc import Iterable, Iterator
from enum import EnumType
from typing import Any, Literal, NamedTuple, cast, get_args, get_origin

import typer

from hypotree.cli.app import app
from hypotree.tools.base import Tool
from hypotree.tools.dispatch import PRESETS, choose_tools

Schema = dict[str, Any]


class Argument(NamedTuple):
    """`path` is as in `results[].node_id`."""

    path: str
    schema: Schema
    is_required: bool


def all_tools() -> dict[str, type[Tool]]:
    return choose_tools(",".join(PRESETS), read_only=False)


def arguments_in(schema: Schema, prefix: str = "") -> Iterator[Argument]:
    for name, field in schema.get("properties", {}).items():
        yield Argument(prefix + name, field, name in schema.get("required", ()))
        inner = f"{prefix}{name}{'[]' if 'items' in field else ''}."
        yield from arguments_in(field.get("items", field), inner)


def type_of(schema: Schema) -> str:
    return f"list of {type_of(schema['items'])}" if "items" in schema else schema.get("type", "any")


def choices_of(schema: Schema) -> list[str]:
    choices: list[str] = schema.get("items", schema).get("enum", [])
    return choices


# Click's classes are `Any` here: Typer's copy of them is private.
def all_commands(name: str = "hypotree", command: Any = None) -> Iterator[tuple[str, Any]]:
    command = command or typer.main.get_command(app)
    yield name, command
    for word in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from all_commands(f"{name} {word}", command.get_command(None, word))


def is_positional(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def choices_for(parameter: Any) -> list[str]:
    return _members_in(parameter.type_descriptor.annotation)


def _members_in(annotation: Any) -> list[str]:
    if isinstance(annotation, EnumType):
        return [str(member) for member in cast("Iterable[object]", annotation)]
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [member for part in get_args(annotation) for member in _members_in(part)]

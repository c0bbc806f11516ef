"""The reference page of the command line."""

from collections.abc import Collection, Iterator
from inspect import cleandoc
from textwrap import dedent
from typing import Any

from dev.reference.markdown import in_code, table
from dev.walking import all_commands, choices_for, is_positional
from hypotree.cli.options import EXIT_CODES_HELP, WORKSPACE_PANEL
from hypotree.cli.registry import PANELS


def command_reference() -> Iterator[str]:
    yield "# Commands"
    yield table(("For", "Commands"), _contents())
    yield EXIT_CODES_HELP
    (_, program), *commands = all_commands()
    shared = [p for p in program.params if p.rich_help_panel == WORKSPACE_PANEL]
    yield from _command("hypotree", program, ())
    yield f"Every command takes {in_code(p.opts[0] for p in shared)}, before or after its name."
    for name, command in commands:
        yield from _command(name, command, [parameter.name for parameter in shared])


def _contents() -> Iterator[tuple[str, str]]:
    for panel, names in PANELS.items():
        yield panel, ", ".join(f"[`{name}`](#hypotree-{name})" for name in names)


def _command(name: str, command: Any, left_out: Collection[str]) -> Iterator[str]:
    yield f"{'#' * max(2, len(name.split()))} {name}"
    for paragraph in cleandoc(command.help).replace("\\[", "[").split("\n\n"):
        yield f"```sh\n{dedent(paragraph)}\n```" if paragraph.startswith(" ") else paragraph
    yield table(
        ("Argument or option", "Meaning"),
        (
            (f"`{_usage(parameter)}`", _meaning(parameter))
            for parameter in command.params
            if not parameter.hidden and parameter.name not in left_out
        ),
    )


def _usage(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if is_positional(parameter):
        return str(value)
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _meaning(parameter: Any) -> str:
    sentences = [parameter.help]
    if (choices := choices_for(parameter)) and choices[0] not in (parameter.help or ""):
        sentences.append(f"One of {in_code(choices)}.")
    if parameter.required and not is_positional(parameter):
        sentences.append("Required.")
    if parameter.default:
        sentences.append(f"Default: `{parameter.default}`.")
    return " ".join(filter(None, sentences))

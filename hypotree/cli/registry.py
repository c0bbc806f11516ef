"""The commands, each imported only when it is used.

To add one, write `commands/NAME.py` with a function `run(client, ...)`, and list it below. Its
docstring is its help, and its other parameters are Typer's arguments and options. A group of
commands is a package of such modules.
"""

import inspect
import keyword
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from copy import copy
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar

import typer
from typer.core import TyperCommand, TyperGroup

from hypotree.cli.options import Db, ExitCode, ProjectFolder, ReadOnly, Seed
from hypotree.model.errors import HypotreeError, did_you_mean

_PANELS = {
    "Start here": ("init", "add", "next", "record", "why"),
    "Investigate": ("load", "run", "import", "undo", "steer"),
    "Look": ("status", "brief", "map", "list", "search", "log", "diff", "dashboard", "report"),
    "Ask": ("why-not", "what-if", "query", "rules"),
    "Vouch for results": ("register", "review", "source"),
    "Share and maintain": ("serve", "token", "doctor", "backup", "restore", "export"),
    "More": ("demo", "call"),
}
COMMANDS = {name: panel for panel, names in _PANELS.items() for name in names}
RULES_COMMANDS = dict.fromkeys(("init", "check", "diff", "test", "list", "eject"), "Commands")


# Click's classes are `Any` here: Typer's copy of them is private.
class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    package: ClassVar[str]
    panels: ClassVar[Mapping[str, str]]

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.panels)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.panels:
            if ctx.resilient_parsing:  # The shell is asking for completions.
                return None
            ctx.fail(f"There is no command {cmd_name!r}.{did_you_mean(cmd_name, self.panels)}")
        module_name = cmd_name.replace("-", "_") + "_" * keyword.iskeyword(cmd_name)
        module = import_module(f"{self.package}.{module_name}")
        panel = self.panels[cmd_name]
        if group := _GROUPS.get(module.__name__):
            return group(
                name=cmd_name, help=module.__doc__, rich_help_panel=panel, no_args_is_help=True
            )
        holder = typer.Typer(add_completion=False)
        holder.command(cmd_name, cls=_Command, rich_help_panel=panel)(_with_client(module.run))
        return typer.main.get_command(holder)


class _RulesCommands(_Group):
    package = "hypotree.cli.commands.rules"
    panels = RULES_COMMANDS


class _TokenCommands(_Group):
    package = "hypotree.cli.commands.token"
    panels = dict.fromkeys(("issue", "list", "rotate", "revoke"), "Commands")


_GROUPS = {group.package: group for group in (_RulesCommands, _TokenCommands)}


class Commands(_Group):
    package = "hypotree.cli.commands"
    panels = COMMANDS

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Two pages in a row, as Typer would put the options before the commands."""
        commands = copy(self)
        commands.params, commands.add_help_option, commands.epilog = [], False, None
        TyperGroup.format_help(commands, ctx, formatter)
        options = _Command(
            self.name,
            params=self.params,
            help="With no command, this is an MCP server on standard input and output.",
            epilog=self.epilog,
            rich_markup_mode=self.rich_markup_mode,
        )
        options.format_help(ctx, formatter)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except HypotreeError as error:
            from hypotree.cli.terminal import complain

            complain(str(error))
            raise typer.Exit(ExitCode.REFUSED) from None
        except BrokenPipeError:
            # Python flushes once more as it exits, and would report that failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(ExitCode.PIPE_CLOSED) from None


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer would show <bool> after a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def _with_client(run: Callable[..., None]) -> Callable[..., None]:
    """Give `run` its client, and accept the workspace's flags after the command's name too."""
    from hypotree.cli.client import Client
    from hypotree.cli.damage import explaining_damage

    def command(
        *,
        context: typer.Context,
        project: ProjectFolder = None,
        db: Db = None,
        read_only: ReadOnly = False,
        seed: Seed = None,
        **arguments: object,
    ) -> None:
        flags = {"project": project, "db": db, "read_only": read_only or None, "seed": seed}
        given = {name: value for name, value in flags.items() if value is not None}
        client = Client(replace(context.obj, **given))
        with closing(client), explaining_damage(client):
            run(client, **arguments)

    _client, *own = inspect.signature(run).parameters.values()
    *shared, _arguments = inspect.signature(command).parameters.values()
    command.__doc__ = run.__doc__
    command.__annotations__ |= run.__annotations__
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command

"""The table of commands. A command's module is imported only when that command is used.

To add a command, write a function `name(client, ...)` in the module of `commands/` that does its
job, and give it a line in the table. Its docstring is its help, and its other parameters are
Typer's arguments and options.
"""

import inspect
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from copy import copy
from dataclasses import replace
from pkgutil import resolve_name
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup

from hypotree.cli.options import Db, ExitCode, ProjectFolder, ReadOnly, Seed
from hypotree.model.errors import HypotreeError, ListedRefusal, did_you_mean


class _Subcommands(NamedTuple):
    help: str
    commands: Mapping[str, str]


RULES_COMMANDS = {
    "init": "rules:init",
    "check": "rules:check",
    "diff": "rules:diff",
    "test": "rules:run_tests",
    "list": "rules:list_rules",
    "eject": "rules:eject",
}
_RULES = _Subcommands(
    "Write, check and test this project's own rules.\n\n"
    "They are the .lp files in .hypotree/rules, and a saved edit takes effect with\n"
    "the next command. check, diff and test adopt nothing, so you can look first.",
    RULES_COMMANDS,
)
_TOKEN = _Subcommands(
    "Say who may use `hypotree serve`.\n\n"
    "A token's name signs all that is done with it. Only a hash of it is stored.",
    {
        "issue": "sharing:issue_token",
        "list": "sharing:list_tokens",
        "rotate": "sharing:rotate_token",
        "revoke": "sharing:revoke_token",
    },
)

# Under each heading of the help, a command's name and its "module:function" in `commands/`.
PANELS: Mapping[str, Mapping[str, str | _Subcommands]] = {
    "Start here": {
        "init": "setup:init",
        "add": "editing:add",
        "next": "next:run",
        "record": "recording:record",
        "why": "asking:why",
    },
    "Investigate": {
        "load": "editing:load",
        "run": "run:run",
        "try": "trying:try_working_tree",
        "bisect": "bisect:bisect",
        "import": "importing:import_file",
        "undo": "recording:undo",
        "steer": "editing:steer",
        "delegate": "delegating:delegate",
    },
    "Weigh clues": {
        "observe": "weighing:observe",
        "check": "weighing:check",
        "weigh": "weighing:weigh",
    },
    "Look": {
        "status": "status:status",
        "brief": "looking:brief",
        "map": "looking:map_nodes",
        "list": "looking:list_nodes",
        "search": "looking:search",
        "results": "learning:results",
        "effects": "learning:effects",
        "log": "history:log",
        "diff": "history:diff",
        "dashboard": "sharing:dashboard",
        "report": "sharing:write_report",
    },
    "Ask": {
        "why-not": "asking:why_not",
        "what-if": "asking:what_if",
        "query": "asking:query",
        "rules": _RULES,
    },
    "Vouch for results": {
        "register": "recording:register",
        "review": "recording:review",
        "source": "recording:source",
    },
    "Share and maintain": {
        "serve": "sharing:serve",
        "token": _TOKEN,
        "doctor": "upkeep:check_store",
        "embed": "embedding:embed",
        "backup": "upkeep:backup",
        "restore": "upkeep:restore_backup",
        "export": "upkeep:export",
    },
    "More": {
        "demo": "setup:demo",
        "call": "asking:call",
    },
}
COMMANDS = [name for commands in PANELS.values() for name in commands]


# Click's classes are `Any` here: Typer's copy of them is private.
class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    panels: Mapping[str, Mapping[str, str | _Subcommands]]

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for commands in self.panels.values() for name in commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        for panel, commands in self.panels.items():
            if cmd_name in commands:
                return _load(cmd_name, commands[cmd_name], panel)
        if not ctx.resilient_parsing:  # It is set while the shell asks for completions.
            hint = did_you_mean(cmd_name, self.list_commands(ctx))
            ctx.fail(f"There is no command {cmd_name!r}.{hint}")
        return None


class Commands(_Group):
    """The program's own commands. It also turns our errors into a message and an exit code."""

    panels = PANELS

    def format_help(self, ctx: Any, formatter: Any) -> None:
        """Print the commands and then the options. Typer would put the options first."""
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

            complain(*str(error).split("\n") if isinstance(error, ListedRefusal) else [str(error)])
            raise typer.Exit(ExitCode.REFUSED) from None
        except BrokenPipeError:
            # Python flushes once more as it exits, and would report that failure.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(ExitCode.PIPE_CLOSED) from None


def _load(name: str, target: str | _Subcommands, panel: str) -> Any:
    if isinstance(target, _Subcommands):
        group = _Group(name=name, help=target.help, rich_help_panel=panel, no_args_is_help=True)
        group.panels = {"Commands": target.commands}
        return group
    function = resolve_name(f"hypotree.cli.commands.{target}")
    holder = typer.Typer(add_completion=False)
    holder.command(name, cls=_Command, rich_help_panel=panel)(_with_client(function))
    return typer.main.get_command(holder)


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Hide the <bool> that Typer shows after a flag, as if it took a value."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def _with_client(run: Callable[..., None]) -> Callable[..., None]:
    """Give `run` its client, and accept the workspace's flags after the command's name too."""
    from hypotree.cli.client import Client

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
        with closing(client), client.blaming_a_damaged_store():
            run(client, **arguments, **({"context": context} if "context" in parameters else {}))

    parameters = inspect.signature(run).parameters
    _client, *own = (each for name, each in parameters.items() if name != "context")
    *shared, _arguments = inspect.signature(command).parameters.values()
    command.__doc__ = run.__doc__
    command.__annotations__ |= run.__annotations__
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command

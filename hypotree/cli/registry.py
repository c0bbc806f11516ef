"""The commands, each imported only when it is used.

To add one, write `commands/NAME.py` with a function `run(client, ...)`, and list it below. Its
docstring is its help, and its other parameters are Typer's arguments and options.
"""

import inspect
import os
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

from hypotree.cli.exits import ExitCode
from hypotree.cli.options import DbPath, ReadOnly, Seed
from hypotree.model.errors import HypotreeError, did_you_mean

_PANELS = {
    "Investigate": ("load", "add", "next", "record", "undo"),
    "Look": ("status", "map", "why", "list", "log"),
    "More": ("demo", "call"),
}
COMMANDS = {name: panel for panel, names in _PANELS.items() for name in names}


class Commands(TyperGroup):
    # Click's classes are `Any` here: some releases of Typer bring their own private copy.
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            ctx.fail(f"There is no command {cmd_name!r}.{did_you_mean(cmd_name, COMMANDS)}")
        module = import_module(f"hypotree.cli.commands.{cmd_name.replace('-', '_')}")
        holder = typer.Typer(add_completion=False)
        holder.command(cmd_name, rich_help_panel=COMMANDS[cmd_name])(_with_client(module.run))
        return typer.main.get_command(holder)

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


def _with_client(run: Callable[..., None]) -> Callable[..., None]:
    """Give `run` its client, and accept the workspace's flags after the command's name too."""
    from hypotree.cli.client import Client

    def command(
        *,
        context: typer.Context,
        db_path: DbPath = None,
        read_only: ReadOnly = False,
        seed: Seed = None,
        **arguments: object,
    ) -> None:
        flags = {"db_path": db_path, "read_only": read_only or None, "seed": seed}
        given = {name: value for name, value in flags.items() if value is not None}
        with closing(Client(replace(context.obj, **given))) as client:
            run(client, **arguments)

    _client, *own = inspect.signature(run).parameters.values()
    *shared, _arguments = inspect.signature(command).parameters.values()
    command.__doc__ = run.__doc__
    command.__annotations__ |= run.__annotations__
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command

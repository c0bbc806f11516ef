"""The table of commands. A command's module is imported only when that command is used.

To add a command, write a function `name(client, ...)` in the module of `commands/` that does its
job, and give it a line in the table. Its docstring is its own `--help`, and its other parameters
are Typer's arguments and options.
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


class _Entry(NamedTuple):
    target: str | _Subcommands  # A "module:function" in `commands/`, or a group of them.
    summary: str | None = None  # Its line in the list of commands, which must fit 80 columns.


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

# The headings of the help are the jobs that the manual has guides for.
PANELS: Mapping[str, Mapping[str, _Entry]] = {
    "Start here": {
        "demo": _Entry("setup:demo", "Watch a short, real investigation."),
        "init": _Entry("setup:init", "Set up this project, and connect an agent to it."),
        "add": _Entry("editing:add", "Add a hypothesis or a goal."),
        "load": _Entry("editing:load", "Add hypotheses and goals from a plan file."),
        "next": _Entry("next:run", "Say what to test next."),
        "record": _Entry("recording:record", "Record a result, and show what follows from it."),
        "why": _Entry("asking:why", "Show the proof of a status."),
        "undo": _Entry("recording:undo", "Take back a result, and all that followed from it."),
    },
    "Debug from clues": {
        "observe": _Entry("weighing:observe", "Record a clue, and show the new odds."),
        "check": _Entry("weighing:check", "Add a thing to look at, with what each cause predicts."),
        "weigh": _Entry("weighing:weigh", "Show how likely each cause is, and why."),
    },
    "Find what breaks it, or tune it": {
        "run": _Entry("run:run", "Run a command to find the best settings, or the bad ones."),
        "bisect": _Entry("bisect:bisect", "Find the first bad commit, even with a flaky test."),
        "results": _Entry("learning:results", "List each configuration and what it measured."),
        "effects": _Entry("learning:effects", "Show which settings mattered."),
    },
    "Improve on a baseline": {
        "try": _Entry(
            "trying:try_working_tree", "Measure your edits, and say whether to keep them."
        ),
    },
    "Run a lab campaign, and make its results trustworthy": {
        "import": _Entry(
            "importing:import_file", "Read results from a spreadsheet, or a whole export."
        ),
        "register": _Entry("recording:register", "Fix an experiment's criteria before you run it."),
        "review": _Entry("recording:review", "Approve or reject someone else's result."),
        "source": _Entry("recording:source", "Attach a file or a URL to a result."),
    },
    "Work with agents and teams": {
        "brief": _Entry("looking:brief", "Sum up the work for whoever takes over."),
        "delegate": _Entry("delegating:delegate", "Give another agent a sub-goal and a budget."),
        "steer": _Entry("editing:steer", "Have something tested first, or pause it."),
        "serve": _Entry("sharing:serve", "Share this workspace over HTTP."),
        "token": _Entry(_TOKEN, "Issue and revoke tokens for the shared server."),
        "call": _Entry("asking:call", "Call any MCP tool, and print its reply as JSON."),
    },
    "Add your own rules": {
        "rules": _Entry(_RULES, "Write, check and test this project's rules."),
        "query": _Entry("asking:query", "List what matches some conditions."),
    },
    "See where things stand": {
        "status": _Entry(
            "status:status", "Show the goals, what is verified and what is in conflict."
        ),
        "list": _Entry("looking:list_nodes", "List the hypotheses and goals."),
        "map": _Entry("looking:map_nodes", "Draw them as a tree."),
        "search": _Entry("looking:search", "Find earlier work by its words."),
        "why-not": _Entry("asking:why_not", "Explain why a hypothesis lacks a status."),
        "what-if": _Entry("asking:what_if", "Preview a result without recording it."),
        "log": _Entry("history:log", "Show everything that was recorded."),
        "diff": _Entry("history:diff", "Show which beliefs have changed since some time."),
        "dashboard": _Entry("sharing:dashboard", "Watch the work in a browser."),
        "report": _Entry("sharing:write_report", "Save the dashboard as one HTML file."),
    },
    "Look after the workspace": {
        "doctor": _Entry("upkeep:check_store", "Check the store, and repair it."),
        "backup": _Entry("upkeep:backup", "Copy the store to one file."),
        "restore": _Entry("upkeep:restore_backup", "Bring back a backup."),
        "export": _Entry("upkeep:export", "Print the whole log as JSON Lines."),
        "embed": _Entry("embedding:embed", "Turn on search by meaning."),
    },
}
COMMANDS = [name for commands in PANELS.values() for name in commands]


# Click's classes are `Any` here: Typer's copy of them is private.
class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Group(TyperGroup):
    panels: Mapping[str, Mapping[str, _Entry]]

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for commands in self.panels.values() for name in commands]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        for panel, commands in self.panels.items():
            if cmd_name in commands:
                target, summary = commands[cmd_name]
                command = _load(cmd_name, target, panel)
                command.short_help = summary
                return command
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
        group.panels = {"Commands": {name: _Entry(each) for name, each in target.commands.items()}}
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

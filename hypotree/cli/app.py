"""The global flags, and what a bare `hypotree` does."""

from typing import Annotated

import typer
from typer import Option

from hypotree.cli.exits import EXIT_CODES_HELP
from hypotree.cli.options import DbPath, ReadOnly, Seed, Settings
from hypotree.cli.registry import Commands
from hypotree.model.version import VERSION

app = typer.Typer(
    cls=Commands,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True, epilog=EXIT_CODES_HELP)
def hypotree(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
    info: Annotated[bool, Option("--info", help="Print which workspace this is, as JSON.")] = False,
    tools: Annotated[
        str, Option(metavar="PRESET", help="What the server and call offer: essential or full.")
    ] = "full",
    db_path: DbPath = None,
    read_only: ReadOnly = False,
    seed: Seed = None,
    # Existing client configurations pass these.
    no_dashboard: Annotated[bool, Option("--no-dashboard", hidden=True)] = False,
    dashboard_port: Annotated[int | None, Option(hidden=True)] = None,
    cost_aware: Annotated[bool, Option("--experimental-cost-aware", hidden=True)] = False,
) -> None:
    """Record hypotheses and results. Rules work out what follows, and what to test next.

    With no command, this is an MCP server on standard input and output.
    To see it at work, run: hypotree demo
    """
    settings = context.obj = Settings(db_path, read_only, seed, tools)
    if version:
        typer.echo(f"hypotree {VERSION}")
        raise typer.Exit
    if info:
        from hypotree.cli.client import Client
        from hypotree.cli.terminal import show_json

        show_json(Client(settings).call("get_workspace_info").result)
        raise typer.Exit
    if context.invoked_subcommand is None:
        from hypotree.cli.serving import serve

        serve(settings)

"""The global flags, and what a bare `hypotree` does."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from hypotree.cli.options import (
    EXIT_CODES_HELP,
    DashboardPort,
    Db,
    Preset,
    ProjectFolder,
    ReadOnly,
    ReplyForm,
    Seed,
    Settings,
)
from hypotree.cli.registry import Commands
from hypotree.model.callers import Replies
from hypotree.model.version import VERSION

app = typer.Typer(
    cls=Commands,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True, epilog=EXIT_CODES_HELP)
def hypotree(
    context: typer.Context,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
    info: Annotated[bool, Option("--info", help="Print which workspace this is, as JSON.")] = False,
    tools: Preset = None,
    replies: ReplyForm = None,
    project: ProjectFolder = None,
    db: Db = None,
    read_only: ReadOnly = False,
    seed: Seed = None,
    no_mcp: Annotated[bool, Option("--no-mcp", help="Serve only the dashboard.")] = False,
    no_dashboard: Annotated[
        bool, Option("--no-dashboard", help="Never start the dashboard beside the server.")
    ] = False,
    dashboard_port: DashboardPort = None,
    connect: Annotated[
        str | None, Option(metavar="URL", help="Hand all requests on to this `hypotree serve`.")
    ] = None,
    token_file: Annotated[
        Path | None,
        Option(metavar="FILE", help="The token for --connect. Or set HYPOTREE_TOKEN."),
    ] = None,
    # Existing client configurations pass this.
    cost_aware: Annotated[bool, Option("--experimental-cost-aware", hidden=True)] = False,
) -> None:
    """Record hypotheses and results. Rules work out what follows, and what to test next.

    To see it at work, run: hypotree demo
    """
    settings = context.obj = Settings(db, read_only, seed, tools, dashboard_port, project, replies)
    if version:
        typer.echo(f"hypotree {VERSION}")
        raise typer.Exit
    if connect is not None:
        if context.invoked_subcommand or info or no_mcp or settings != Settings(project=project):
            raise typer.BadParameter(
                "--connect only bridges MCP, and goes with no command and no flag but "
                "--token-file and --project."
            )
        from hypotree.server.stdio import bridge

        bridge(connect, token_file, project)
        return
    if token_file:
        raise typer.BadParameter("--token-file is for --connect.")
    if info:
        from hypotree.cli.client import Client
        from hypotree.cli.terminal import show_json

        show_json(Client(settings).call("get_workspace_info").result)
        raise typer.Exit
    if context.invoked_subcommand:
        return
    if no_mcp and no_dashboard:
        raise typer.BadParameter("--no-mcp with --no-dashboard leaves nothing to serve.")
    if no_mcp:
        from hypotree.cli.client import Client
        from hypotree.cli.commands.sharing import dashboard

        with closing(Client(settings)) as client:
            dashboard(client)
    else:
        from hypotree.server.stdio import serve

        serve(
            project,
            db,
            preset=tools or "full",
            replies=replies or Replies.FULL,
            read_only=read_only,
            seed=seed,
            with_dashboard=not no_dashboard,
            dashboard_port=dashboard_port,
        )

"""Runs MCP on standard input and output, for a local workspace or as a bridge to a server."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from hypotree.asp import sandbox
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Replies
from hypotree.model.errors import Refusal
from hypotree.project.identity import identify
from hypotree.project.project import Project
from hypotree.server.app import build_server
from hypotree.server.dashboard.on_demand import OnDemand
from hypotree.tools.dispatch import choose_tools

_NOT_A_PROMPT = (
    "This is the MCP server, waiting for a client on standard input. Ctrl-D ends it.\n"
    "To work by hand, see `hypotree --help`, or try `hypotree demo`.\n"
)


def serve(
    project: Path | None,
    db: str | None,
    *,
    preset: str,
    replies: Replies,
    read_only: bool,
    seed: int | None,
    with_dashboard: bool,
    dashboard_port: int | None,
) -> None:
    """Serve a local workspace until the client closes standard input."""
    tools = choose_tools(preset, read_only=read_only)
    # Clients hide why a server failed to start. So a broken configuration refuses each call
    # instead, where the agent reads it, until it is mended.
    identity = partial(identify, project, db)
    with closing(Workspace(identity, read_only=read_only, seed=seed)) as workspace:
        try:
            problems = workspace.identity.warnings if workspace.identity else ()
        except Refusal as refusal:
            problems = (str(refusal),)
        sys.stderr.writelines(f"warning: {problem}\n" for problem in problems)
        if sys.stdin.isatty():
            sys.stderr.write(_NOT_A_PROMPT)
        with closing(OnDemand(workspace, dashboard_port)) as dashboard, sandbox.staying_small():
            find_url = (lambda _: dashboard.url()) if with_dashboard else None
            _run(build_server(workspace, tools, dashboard_url=find_url, replies=replies))


def bridge(url: str, token_file: Path | None, project: Path | None) -> None:
    """Hand every request on to the shared server at `url`."""
    from hypotree.server.bridge import build_bridge
    from hypotree.server.remote import Remote

    remote = Remote(url, token_file)
    if remote.is_in_the_clear:
        sys.stderr.write("warning: Over http://, the token travels in the clear. Use https://.\n")
    if sys.stdin.isatty():
        sys.stderr.write(_NOT_A_PROMPT)
    _run(build_bridge(remote, Project(identify(project)).git_context))


def _run(server: Server[Any]) -> None:
    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)

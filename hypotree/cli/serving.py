"""The MCP server on standard input and output: of a store, or a bridge to a shared server."""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from hypotree.cli.options import Settings
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal
from hypotree.project.identity import identify
from hypotree.project.project import Project
from hypotree.server.app import build_server, serve_stdio
from hypotree.server.dashboard.on_demand import OnDemand
from hypotree.tools.dispatch import choose_tools

_NOT_A_PROMPT = (
    "This is the MCP server, waiting for a client on standard input. Ctrl-D ends it.\n"
    "To work by hand, see `hypotree --help`, or try `hypotree demo`.\n"
)


def serve(settings: Settings, *, with_dashboard: bool) -> None:
    tools = choose_tools(settings.preset or "full", read_only=settings.read_only)
    # Clients hide why a server failed to start. So a broken configuration refuses each call
    # instead, where the agent reads it, until it is mended.
    identity = partial(identify, settings.project, settings.db)
    with closing(
        Workspace(identity, read_only=settings.read_only, seed=settings.seed)
    ) as workspace:
        try:
            problems = workspace.identity.warnings if workspace.identity else ()
        except Refusal as refusal:
            problems = (str(refusal),)
        sys.stderr.writelines(f"warning: {problem}\n" for problem in problems)
        if sys.stdin.isatty():
            sys.stderr.write(_NOT_A_PROMPT)
        with closing(OnDemand(workspace, settings.dashboard_port)) as dashboard:
            find_url = (lambda _: dashboard.url()) if with_dashboard else None
            serve_stdio(build_server(workspace, tools, dashboard_url=find_url))


def bridge(url: str, token_file: Path | None, project: Path | None) -> None:
    from hypotree.server.bridge import build_bridge
    from hypotree.server.remote import Remote

    remote = Remote(url, token_file)
    if remote.is_in_the_clear:
        sys.stderr.write("warning: Over http://, the token travels in the clear. Use https://.\n")
    if sys.stdin.isatty():
        sys.stderr.write(_NOT_A_PROMPT)
    serve_stdio(build_bridge(remote, Project(identify(project)).git_context))

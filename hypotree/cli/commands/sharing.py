"""Commands that open the workspace to others: dashboard, report, serve and token.

Each imports its server when it runs, because the web libraries are slow to load.
"""

from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, DashboardPort, Preset, ReplyForm, local_time
from hypotree.cli.terminal import note, show, show_columns, show_hint, show_json, show_raw, warn
from hypotree.model.callers import Replies, TokenScope
from hypotree.model.errors import Refusal
from hypotree.model.text import quoted
from hypotree.project.files import replace_file
from hypotree.server import tokens
from hypotree.server.dashboard.report import MOST_PROOFS, may_replace, report
from hypotree.tools.dispatch import choose_tools


def dashboard(client: Client, port: DashboardPort = None) -> None:
    """Watch the workspace in a browser: what was found, its proofs and its history."""
    from hypotree.server.dashboard.hosting import Dashboard

    client.catch_up()
    _warn_of_upgrade(client)
    with (
        closing(Dashboard(client.workspace, port or client.settings.dashboard_port)) as dashboard,
        suppress(KeyboardInterrupt),
    ):
        show_raw(dashboard.url)
        note("Open that address on this machine. Ctrl-C stops the dashboard.")
        dashboard.warm_up()
        dashboard.wait()


def write_report(
    client: Client,
    file: Annotated[Path, Argument(metavar="FILE.html", help="Where to write it.")],
    proofs: Annotated[int, Option(min=0, metavar="N", help="Prove at most N nodes.")] = MOST_PROOFS,
    force: Annotated[
        bool, Option("--force", help="Overwrite a file that is not a hypotree report.")
    ] = False,
) -> None:
    """Write a copy of the dashboard as one file, which needs no server."""
    if file.suffix.lower() not in (".html", ".htm"):
        raise Refusal(f"{file} must end in .html, so that a browser opens it.")
    page = client.view(partial(report, client.workspace), proofs)
    if not (force or may_replace(file)):
        raise Refusal(f"{file} is not a hypotree report. Choose another name, or add --force.")
    replace_file(file, page.encode())
    show(f"Wrote {file}.")


def serve(
    client: Client,
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="With 0, any free one.")
    ] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is everywhere.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further name that clients call it by. May be repeated."),
    ] = None,
    rate_limit: Annotated[
        int, Option(min=1, metavar="N", help="The most requests a minute for each token.")
    ] = 1200,
    tools: Preset = None,
    replies: ReplyForm = None,
) -> None:
    """Serve MCP and the dashboard over HTTP, to those who have a token.

    It prints the address of MCP once it listens. Ctrl-C or SIGTERM stops it, after the
    requests in hand. The default tools are those of the preset team.
    """
    from hypotree.server import shared
    from hypotree.server.dashboard.hosting import listen
    from hypotree.server.guards import Gate

    workspace = client.workspace
    offered = choose_tools(tools or client.settings.preset or "team", read_only=workspace.read_only)
    host_names = shared.host_names(host, allow_host or ())
    has_tokens = any(not token.revoked_at for token in tokens.issued(workspace))
    with closing(listen(host, port)) as listener, closing(Gate(workspace, rate_limit)) as gate:
        client.warn_about_workspace()
        _warn_of_upgrade(client)
        if not has_tokens:
            warn(f"No one can use it yet. Run: {client.command('token', 'issue', 'NAME')}")
        if not shared.is_loopback(listener):
            warn("Tokens travel in the clear over HTTP. Put a TLS proxy in front of this port.")
        address = shared.address_of(listener, host)

        def announce() -> None:
            show_raw(f"{address}/mcp")
            note(f"The dashboard is at {address}/#token=TOKEN")

        form = replies or client.settings.replies or Replies.FULL
        shared.serve(
            shared.build_app(workspace, offered, gate, host_names, form), listener, announce
        )


def _warn_of_upgrade(client: Client) -> None:
    """A server says so as it starts, to the person who started it."""
    for warning in client.workspace.take_upgrade_warnings():
        warn(warning)


def issue_token(
    client: Client,
    name: Annotated[str, Argument(metavar="NAME", help="The agent or person. One token each.")],
    scope: Annotated[
        TokenScope, Option(help="Only admin may end another's lease or undo another's result.")
    ] = TokenScope.WRITE,
) -> None:
    """Make a token, and print it this once."""
    if not client.workspace.exists:
        client.warn_about_workspace()
    secret = tokens.issue(client.workspace, name, scope)
    show_raw(secret)
    note(f"Issued a token to {name}, with the scope {scope}. It cannot be shown again.")


def list_tokens(client: Client, as_json: AsJson = False) -> None:
    """List who has a token, and its scope."""
    issued = tokens.issued(client.workspace)
    if as_json:
        show_json([token._asdict() for token in issued])
    elif not issued:
        show_hint("There is no token yet. To make one", client.command("token", "issue", "NAME"))
    else:
        show_columns(
            [
                (
                    (token.name, "bold"),
                    token.scope,
                    (f"revoked {local_time(token.revoked_at)}", "red")
                    if token.revoked_at
                    else f"issued {local_time(token.issued_at)}",
                )
                for token in issued
            ]
        )


def rotate_token(
    client: Client, name: Annotated[str, Argument(metavar="NAME", help="Whose token.")]
) -> None:
    """Replace a token, and print the new one this once. Its scope and leases stay."""
    secret = tokens.rotate(client.workspace, name)
    show_raw(secret)
    note(f"The old token of {name} no longer works.")


def revoke_token(
    client: Client, name: Annotated[str, Argument(metavar="NAME", help="Whose token.")]
) -> None:
    """Refuse a token from the next request on, and release its leases. Its results stay."""
    freed = tokens.revoke(client.workspace, name)
    show(f"Revoked the token of {name}.", f" Released {quoted(freed)}." if freed else "")

from contextlib import closing
from typing import Annotated

from typer import Option

from hypotree.cli.client import Client
from hypotree.cli.options import Preset
from hypotree.cli.terminal import note, show_raw, warn
from hypotree.tools.dispatch import choose_tools


def run(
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
    with workspace.transaction(write=False) as store:
        has_tokens = any(not token.revoked_at for token in store.tokens.by_name().values())
    with closing(listen(host, port)) as listener, closing(Gate(workspace, rate_limit)) as gate:
        client.warn_about_workspace()
        if not has_tokens:
            warn(f"No one can use it yet. Run: {client.command('token', 'issue', 'NAME')}")
        if not shared.is_loopback(listener):
            warn("Tokens travel in the clear over HTTP. Put a TLS proxy in front of this port.")
        address = shared.address_of(listener, host)

        def announce() -> None:
            show_raw(f"{address}/mcp")
            note(f"The dashboard is at {address}/#token=TOKEN")

        shared.serve(shared.build_app(workspace, offered, gate, host_names), listener, announce)

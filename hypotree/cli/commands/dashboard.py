from contextlib import closing, suppress

from hypotree.cli.client import Client
from hypotree.cli.options import DashboardPort
from hypotree.cli.terminal import note, show_raw


def run(client: Client, port: DashboardPort = None) -> None:
    """Watch the workspace in a browser: the live graph, its proofs and its history."""
    from hypotree.server.dashboard.hosting import Dashboard

    client.catch_up()
    with (
        closing(Dashboard(client.workspace, port or client.settings.dashboard_port)) as dashboard,
        suppress(KeyboardInterrupt),
    ):
        show_raw(dashboard.url)
        note("Open that address on this machine. Ctrl-C stops the dashboard.")
        dashboard.wait()

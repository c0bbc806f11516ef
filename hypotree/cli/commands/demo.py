from contextlib import closing

from hypotree.cli.client import Client
from hypotree.cli.demo.investigation import investigate
from hypotree.cli.options import Settings
from hypotree.engine.workspace import Workspace


def run(client: Client) -> None:
    """Watch a short, real investigation. Your workspace is not touched."""
    in_memory = Workspace(seed=client.settings.seed or 0)
    with closing(Client(Settings(), in_memory)) as throwaway:
        investigate(throwaway)

from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.terminal import note, show_raw
from hypotree.commands import tokens


def run(
    client: Client, name: Annotated[str, Argument(metavar="NAME", help="Whose token.")]
) -> None:
    """Replace a token, and print the new one this once. Its scope and leases stay."""
    with client.workspace.transaction(write=True) as store:
        secret = tokens.rotate(store, name)
    show_raw(secret)
    note(f"The old token of {name} no longer works.")

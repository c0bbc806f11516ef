from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.terminal import show
from hypotree.commands import tokens
from hypotree.model.text import quoted


def run(
    client: Client, name: Annotated[str, Argument(metavar="NAME", help="Whose token.")]
) -> None:
    """Refuse a token from the next request on, and release its leases. Its results stay."""
    with client.workspace.transaction(write=True) as store:
        freed = tokens.revoke(store, name)
    show(f"Revoked the token of {name}.", f" Released {quoted(freed)}." if freed else "")

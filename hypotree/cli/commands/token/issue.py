from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.terminal import note, show_raw
from hypotree.commands import tokens
from hypotree.model.callers import TokenScope


def run(
    client: Client,
    name: Annotated[str, Argument(metavar="NAME", help="The agent or person. One token each.")],
    scope: Annotated[
        TokenScope, Option(help="Only admin may end another's lease or retract another's result.")
    ] = TokenScope.WRITE,
) -> None:
    """Make a token, and print it this once."""
    if not client.workspace.exists:
        client.warn_about_workspace()
    with client.workspace.transaction(write=True) as store:
        secret = tokens.issue(store, name, scope)
    show_raw(secret)
    note(f"Issued a token to {name}, with the scope {scope}. It cannot be shown again.")

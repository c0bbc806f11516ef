from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, local_time
from hypotree.cli.terminal import show_columns, show_hint, show_json


def run(client: Client, as_json: AsJson = False) -> None:
    """List who has a token, and its scope."""
    with client.workspace.transaction(write=False) as store:
        tokens = store.tokens.by_name().values()
    if as_json:
        show_json([token._asdict() for token in tokens])
    elif not tokens:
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
                for token in tokens
            ]
        )

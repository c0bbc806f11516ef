from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.replies import show_as_json


def run(
    client: Client,
    node_id: Annotated[str, Argument(metavar="NODE", help="Its id.")],
    max_depth: Annotated[int, Option(min=1, metavar="N", help="Sum up the steps below N.")] = 12,
    as_json: AsJson = False,
) -> None:
    """Prove a node's status, from the rules down to the results.

    Each step names the file and line of the rule that takes it.
    """
    reply = client.call("explain", node_id=node_id, max_depth=max_depth)
    if as_json:
        show_as_json(reply)
    else:
        show_proof(reply.result)

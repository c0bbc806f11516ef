from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf, ProofDepth
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.replies import show_as_json


def run(
    client: Client,
    node_id: Annotated[str, Argument(metavar="NODE", help="Its id.")],
    max_depth: ProofDepth = 12,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Prove a node's status, from the rules down to the results.

    Each step names the file and line of the rule that takes it.
    """
    client.rewind(as_of)
    reply = client.ask("explain", node_id=node_id, max_depth=max_depth)
    if as_json:
        show_as_json(reply)
    else:
        show_proof(reply.result)

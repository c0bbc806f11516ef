from typing import Annotated

from typer import Argument, BadParameter

from hypotree.cli.badges import marked, status_name
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf, ProofDepth
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.replies import show_as_json
from hypotree.cli.terminal import show
from hypotree.model.errors import did_you_mean
from hypotree.model.nodes import Status

_WISHES = ("offered", *(status.lower() for status in Status))


def _checked_wish(given: str) -> str:
    if (wish := given.lower().replace("-", "_")) in _WISHES:
        return wish
    hint = did_you_mean(given, _WISHES) or f" Choose from {', '.join(_WISHES)}."
    raise BadParameter(f"{given!r} is not a status.{hint}")


def run(
    client: Client,
    node_id: Annotated[str, Argument(metavar="NODE", help="Its id.")],
    wish: Annotated[
        str,
        Argument(
            metavar="STATUS",
            callback=_checked_wish,
            help="Such as verified; or offered, to ask why next does not hand it out.",
        ),
    ],
    max_depth: ProofDepth = 12,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Say what a node lacks to have a status, or to be offered.

    It lists each rule that could have concluded it, and what stops that rule.
    """
    client.rewind(as_of)
    reply = client.ask("explain", node_id=node_id, why_not=wish, max_depth=max_depth)
    if as_json:
        show_as_json(reply)
        return
    status = reply.result["status"]
    show(marked(node_id, status), " is ", status_name(status), ".")
    show()
    show_proof(reply.result)

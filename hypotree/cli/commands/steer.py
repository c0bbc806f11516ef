from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.terminal import show
from hypotree.model.nodes import Steering
from hypotree.tools.overrides import Steer


def run(
    client: Client,
    node_id: Annotated[str, Argument(metavar="NODE", help="A hypothesis or a goal.")],
    mode: Annotated[Steering, Argument(metavar="MODE", help="pinned, paused or normal.")],
    reason: Annotated[str, Option("--reason", "-m", metavar="TEXT", help="Why.")] = "",
    as_json: AsJson = False,
) -> None:
    """Have a hypothesis handed out first, or hold it back. No belief changes.

    A paused goal holds back all the work that only it needs. normal undoes either.
    """
    reply = client.run(Steer.parse({"node_id": node_id, "mode": mode, "reason": reason}))
    if as_json:
        show_as_json(reply)
        return
    show((node_id, "bold"), " is back to normal" if mode is Steering.NORMAL else f" is {mode}")
    show_effects(reply)

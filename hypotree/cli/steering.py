"""What `pin`, `pause` and `resume` share."""

from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.replies import show_effects
from hypotree.cli.terminal import show
from hypotree.model.nodes import Steering
from hypotree.tools.steering import Steer

NodeId = Annotated[str, Argument(metavar="NODE", help="Its id.")]
Why = Annotated[str, Option("--reason", "-m", metavar="TEXT", help="Why.")]

_VERBS = {Steering.PINNED: "Pinned", Steering.SUSPENDED: "Paused", Steering.NORMAL: "Resumed"}


def steer(client: Client, node_id: str, mode: Steering, reason: str) -> None:
    reply = client.run(Steer.parse({"node_id": node_id, "mode": mode, "reason": reason}))
    show(f"{_VERBS[mode]} ", (node_id, "bold"))
    show_effects(reply)

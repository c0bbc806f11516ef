from hypotree.cli.client import Client
from hypotree.cli.steering import NodeId, Why, steer
from hypotree.model.nodes import Steering


def run(client: Client, node_id: NodeId, reason: Why = "") -> None:
    """Have a hypothesis handed out first. No belief changes."""
    steer(client, node_id, Steering.PINNED, reason)

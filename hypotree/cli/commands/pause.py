from hypotree.cli.client import Client
from hypotree.cli.steering import NodeId, Why, steer
from hypotree.model.nodes import Steering


def run(client: Client, node_id: NodeId, reason: Why = "") -> None:
    """Hold back a hypothesis, or all the work that only a goal needs."""
    steer(client, node_id, Steering.SUSPENDED, reason)

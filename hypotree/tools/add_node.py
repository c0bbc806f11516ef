"""The tool behind `hypotree add`. It is in no preset: agents have create_hypotheses."""

from hypotree.model.errors import Refusal
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.graph import AddEdges, CreateHypotheses, Hypothesis
from hypotree.views.bounds import Json


class AddNode(Tool):
    """Create one node. With `may_exist`, a node that is there already gains the parents."""

    name = "add_node"
    writes = True
    idempotent = True

    hypothesis: Hypothesis
    may_exist: bool

    def run(self, context: RequestContext) -> Json:
        node = self.hypothesis
        request = CreateHypotheses.parse({"hypotheses": node.model_dump() | {"if_exists": "skip"}})
        created = request.run(context)[0]["created"]
        edges = [
            {"src": parent, "dst": node.node_id, "type": node.edge_type}
            for parent in node.parent_ids
        ]
        if not created:
            if not self.may_exist:
                raise Refusal(
                    f"{node.node_id!r} already exists. "
                    "Choose another id, or give only --parent to add a parent to it."
                )
            outcomes = AddEdges.parse({"edges": edges}).run(context)
            edges = [edge for edge, done in zip(edges, outcomes, strict=True) if done["created"]]
        return {"node_id": node.node_id, "created": created, "added_edges": edges}

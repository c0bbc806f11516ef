"""Tools that question the rules."""

from dataclasses import asdict

from hypotree.model.errors import Refusal
from hypotree.tools.base import Tool
from hypotree.tools.fields import Id, Limit, Time
from hypotree.views.bounds import Json, fit, without_empty
from hypotree.workspace import explaining, replay
from hypotree.workspace.workspace import Call


class Explain(Tool):
    """Why a node has its status: the rules and results that it follows from. Ask before you
    override a status that surprises you.
    """

    name = "explain"

    node_id: Id
    as_of: Time | None = None
    max_depth: Limit = 12

    def run(self, call: Call) -> Json:
        with call.read() as present, replay.as_of(present, self.as_of) as store:
            if not store.graph.find(self.node_id) and present.graph.find(self.node_id):
                raise Refusal(f"{self.node_id!r} did not exist at that time. Give a later as_of.")
            outline = explaining.explain(store, self.node_id, self.max_depth)
            status = store.beliefs.get(self.node_id).status
        return {
            "status": status,
            "text": outline.text,
            "proof": fit((without_empty(asdict(line)) for line in outline.lines), 14_000),
            "evidence_ids": fit(outline.evidence_ids, 3000),
        }

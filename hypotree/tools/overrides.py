"""Tools that set statuses by hand, and that pin or pause nodes."""

from typing import Annotated

from hypotree.commands import overriding
from hypotree.model.nodes import Steering
from hypotree.tools.base import Tool
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import LOWER_CASE, AtLeastOne, Id, StatusName, Text
from hypotree.views import nodes
from hypotree.views.bounds import Json


class UpdateStatus(Tool):
    """Override statuses by hand, all or nothing, until newer evidence arrives. UNTESTED reopens
    a node. Never use it to report a test: use record_evidence.
    """

    name = "update_status"
    writes = True
    idempotent = True

    node_ids: AtLeastOne[Id]
    new_status: StatusName
    reason: Text = ""

    def run(self, context: RequestContext) -> list[Json]:
        with context.write() as transaction:
            store = transaction.store
            before = nodes.summaries(store, self.node_ids)
            overriding.override(transaction, self.node_ids, self.new_status, self.reason)
            after = nodes.summaries(store, before)
            if len(after) == 1:
                after = {node_id: nodes.detail(store, node_id) for node_id in after}
        return [
            {
                "node": after[node_id],
                "old_status": before[node_id]["status"],
                "transition": f"{before[node_id]['status']} → {after[node_id]['status']}",
            }
            for node_id in self.node_ids
        ]


class InvalidateUpstream(Tool):
    """Put every VERIFIED node that leaf_id depends on under review. A recorded failure already
    blames its direct premises; use this only to doubt the whole chain.
    """

    name = "invalidate_upstream"
    writes = True
    idempotent = True

    leaf_id: Id

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            return {"affected_ids": overriding.doubt_premises(transaction, self.leaf_id)}


class VerifyUpstream(Tool):
    """Mark as VERIFIED the IN_PROGRESS nodes that child_id refines. It measures nothing, so use
    it only when the child's result really vouches for them.
    """

    name = "verify_upstream"
    writes = True
    idempotent = True

    child_id: Id

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            return {"affected_ids": overriding.verify_bases(transaction, self.child_id)}


class Steer(Tool):
    """Pin a hypothesis to have it handed out first, pause it to hold it back, or set it to
    normal. Pausing a goal holds back all the work that only it needs. No belief changes.
    """

    name = "steer"
    writes = True
    idempotent = True

    node_id: Id
    mode: Annotated[Steering, LOWER_CASE]
    reason: Text = ""

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            overriding.steer(transaction, self.node_id, self.mode, self.reason)
        return {"node_id": self.node_id, "mode": self.mode}

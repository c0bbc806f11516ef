"""Commands that set a status by hand, or that pin or pause a node.

Each is an input to the rules like any other.
"""

from collections.abc import Sequence

from hypotree.commands import ownership
from hypotree.commands.leasing import leased_ids, release_nodes
from hypotree.commands.transaction import Transaction
from hypotree.model.beliefs import shown_status
from hypotree.model.errors import Refusal
from hypotree.model.events import NodeSteered, StatusOverridden
from hypotree.model.nodes import EdgeType, Status, Steering
from hypotree.model.reasons import reason_in_words

_MOST_LEVELS = 100


def override(
    transaction: Transaction, node_ids: Sequence[str], status: Status, reason: str
) -> None:
    store = transaction.store
    ids = list(dict.fromkeys(store.graph.node(node_id).id for node_id in node_ids))
    ownership.check_may_override(transaction, ids, status)
    for node_id in ids:
        transaction.append(StatusOverridden(node_id, status, reason))
    if status is not Status.IN_PROGRESS:
        release_nodes(transaction, ids)
    transaction.settle()
    transaction.warnings += [
        f"{belief.node_id!r} is {belief.status} all the same ({reason_in_words(belief.reason)}). "
        "The override is logged, and applies once that no longer holds."
        for belief in store.beliefs.of(ids).values()
        if belief.status is not status
    ]


def doubt_premises(transaction: Transaction, leaf_id: str) -> list[str]:
    store = transaction.store
    ancestors = store.graph.ancestors([store.graph.node(leaf_id).id], EdgeType.DEPENDENCY)
    ids = _with_status(transaction, Status.VERIFIED, ancestors)
    override(transaction, ids, Status.NEEDS_REVISION, f"invalidate_upstream from {leaf_id}")
    return ids


def verify_bases(transaction: Transaction, child_id: str) -> list[str]:
    graph = transaction.store.graph
    ancestors: set[str] = set()
    level = {graph.node(child_id).id}
    for _ in range(_MOST_LEVELS):
        parents = graph.parents(level, EdgeType.REFINEMENT).values()
        level = {parent for of_one in parents for parent in of_one} - ancestors
        ancestors |= level
    ids = _with_status(transaction, Status.IN_PROGRESS, ancestors)
    override(transaction, ids, Status.VERIFIED, f"verify_upstream from {child_id}")
    return ids


def _with_status(transaction: Transaction, status: Status, ids: set[str]) -> list[str]:
    beliefs = transaction.store.beliefs.of(ids).values()
    leased = leased_ids(transaction.store)
    return [b.node_id for b in beliefs if shown_status(b, leased) is status and not b.is_goal]


def steer(transaction: Transaction, node_id: str, mode: Steering, reason: str = "") -> None:
    """Pin, pause or reset a node. Nothing is logged if it is that way already."""
    store = transaction.store
    if store.graph.node(node_id).is_goal and mode is Steering.PINNED:
        raise Refusal(
            f"{node_id!r} is a goal, and goals are not tested. Pin a hypothesis that feeds it, "
            "or pause the other goals."
        )
    if store.steering.all().get(node_id, Steering.NORMAL) is not mode:
        transaction.append(NodeSteered(node_id, mode, reason))
        transaction.settle()
    belief = store.beliefs.get(node_id)
    if mode is Steering.PINNED and belief.offered_depth is None:
        transaction.warnings.append(
            f"{node_id!r} is {belief.status} and not on offer, so the pin does nothing until it is."
        )

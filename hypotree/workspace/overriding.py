"""Commands that set a status by hand. An override is an input to the rules like any other."""

from collections.abc import Sequence

from hypotree.model.events import StatusOverridden
from hypotree.model.nodes import EdgeType, Status
from hypotree.model.prose import in_words
from hypotree.views.nodes import leased_ids, shown_status
from hypotree.workspace.command import Command
from hypotree.workspace.leasing import release_nodes

_MOST_LEVELS = 100


def override(command: Command, node_ids: Sequence[str], status: Status, reason: str) -> None:
    store = command.store
    ids = list(dict.fromkeys(store.graph.node(node_id).id for node_id in node_ids))
    for node_id in ids:
        command.append(StatusOverridden(node_id, status, reason))
    if status is not Status.IN_PROGRESS:
        release_nodes(command, ids)
    command.settle()
    command.warnings += [
        f"{belief.node_id!r} is {belief.status} all the same ({in_words(belief.reason)}). "
        "The override is logged, and applies once that no longer holds."
        for belief in store.beliefs.of(ids).values()
        if belief.status is not status
    ]


def doubt_premises(command: Command, leaf_id: str) -> list[str]:
    store = command.store
    ancestors = store.graph.ancestors([store.graph.node(leaf_id).id], EdgeType.DEPENDENCY)
    ids = _having(command, Status.VERIFIED, ancestors)
    override(command, ids, Status.NEEDS_REVISION, f"invalidate_upstream from {leaf_id}")
    return ids


def verify_bases(command: Command, child_id: str) -> list[str]:
    graph = command.store.graph
    ancestors: set[str] = set()
    level = {graph.node(child_id).id}
    for _ in range(_MOST_LEVELS):
        parents = graph.parents(level, EdgeType.REFINEMENT).values()
        level = {parent for some in parents for parent in some} - ancestors
        ancestors |= level
    ids = _having(command, Status.IN_PROGRESS, ancestors)
    override(command, ids, Status.VERIFIED, f"verify_upstream from {child_id}")
    return ids


def _having(command: Command, status: Status, ids: set[str]) -> list[str]:
    beliefs = command.store.beliefs.of(ids).values()
    leased = leased_ids(command.store)
    return [b.node_id for b in beliefs if shown_status(b, leased) is status and not b.is_goal]

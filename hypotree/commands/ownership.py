"""Checks that keep a writer's token from undoing the results of other authors.

A writer may add to anyone's work. It may not make another's result lapse, overrule it, or change
what it is a result about. Admins and local callers pass every check.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields

from hypotree.commands.transaction import Transaction
from hypotree.model.callers import TokenScope
from hypotree.model.evidence import Evidence, EvidenceKind, LiveRecord, LoggedEvidence
from hypotree.model.nodes import SETTLED, Edge, EdgeType, Node, Status
from hypotree.store.store import Store

# These name a node or plan work on it. Any other field bears on what its results mean.
_OPEN_FIELDS = {"title", "tags", "prior", "estimated_cost", "budget", "patience"}
# An override to one of these also decides about the nodes that are built on it.
_DECIDING = SETTLED | {Status.NEEDS_REVISION}


def check_may_supersede(transaction: Transaction, node_id: str, evidence: Evidence) -> None:
    if _is_limited(transaction) and _supersedes(evidence):
        _check(transaction, _results_on(transaction.store, [node_id]), "supersede")


def check_may_override(transaction: Transaction, ids: Collection[str], status: Status) -> None:
    if _is_limited(transaction):
        reached = _resting_on(transaction, ids) if status in _DECIDING else ids
        _check(transaction, _results_on(transaction.store, reached), "overrule")


def check_may_amend(transaction: Transaction, before: Node, after: Node) -> None:
    names = (field.name for field in fields(Node) if field.name not in _OPEN_FIELDS)
    if _is_limited(transaction) and any(getattr(before, n) != getattr(after, n) for n in names):
        check_may_redefine(transaction, [before.id])
        for lease in transaction.store.leases.active_on(before.id):
            transaction.caller.check_may_touch([lease.owner], f"change the leased {before.id!r}")


def check_may_redefine(transaction: Transaction, ids: Collection[str]) -> None:
    """Check that the caller may change what these nodes claim, or remove them."""
    if _is_limited(transaction) and ids:
        store = transaction.store
        # A goal that calls a failure flaky decides what the results of its configurations mean.
        flaky = [q for node in store.graph.nodes(ids).values() for q in node.flaky_questions]
        answers = [a.node_id for found in store.beliefs.answers(flaky).values() for a in found]
        results = _results_on(store, _resting_on(transaction, [*ids, *answers]))
        _check(transaction, results, "change the meaning of")


def check_may_rewire(transaction: Transaction, edges: Sequence[Edge], *, removing: bool) -> None:
    """Anyone may say what refines what, or wire a node to a goal."""
    if not _is_limited(transaction):
        return
    store = transaction.store
    children = store.graph.nodes({e.dst for e in edges if e.type is not EdgeType.REFINEMENT})
    check_may_redefine(transaction, [child.id for child in children.values() if not child.is_goal])
    if removing:
        check_may_redefine(transaction, [child.id for child in children.values() if child.is_goal])


def check_may_replace_protocol(transaction: Transaction, node_id: str) -> None:
    if _is_limited(transaction):
        results = _results_on(transaction.store, [node_id])
        citing = (logged for logged in results if logged.evidence.protocol_id)
        _check(transaction, citing, "replace the protocol of")


def _is_limited(transaction: Transaction) -> bool:
    return transaction.caller.scope not in (None, TokenScope.ADMIN)


def _supersedes(evidence: Evidence) -> bool:
    return evidence.supersedes and evidence.kind is EvidenceKind.LOGICAL


def _check(transaction: Transaction, results: Iterable[LoggedEvidence], verb: str) -> None:
    for logged in results:
        deed = f"{verb} result {logged.evidence.id} on {logged.evidence.node_id!r}"
        transaction.caller.check_may_touch({logged.author, logged.measured_by}, deed)


def _results_on(store: Store, ids: Collection[str]) -> Iterator[LoggedEvidence]:
    for _, record in sorted(store.records.live(ids).items()):
        yield from LiveRecord.of(record).results


def _resting_on(transaction: Transaction, ids: Collection[str]) -> set[str]:
    """The nodes whose results depend on what these say, which includes these.

    For a goal, they are the nodes that it judges, unless the caller set that goal.
    """
    store, starts = transaction.store, set(ids)
    judged: set[str] = set()
    for goal in store.graph.nodes(ids).values():
        if goal.is_goal and declarer(store, goal.id) != transaction.caller.author:
            judged.update(store.changes.of(goal.id), filter(None, [goal.baseline]))
            judged.update(edge.src for edge in store.graph.edges_into([goal.id]))
            judged.update(store.beliefs.goal_inputs(goal.id) if goal.ranges else ())
            for answers in store.beliefs.answers(goal.questions).values():
                starts.update(answer.node_id for answer in answers)
    return _with_dependents(store, starts) | judged


def _with_dependents(store: Store, ids: set[str]) -> set[str]:
    children = defaultdict(list)
    for edge in store.graph.edges_below(ids):
        if edge.type is not EdgeType.REFINEMENT:
            children[edge.src].append(edge.dst)
    found, level = set(ids), ids
    while level := {child for parent in level for child in children[parent]} - found:
        found |= level
    return found


def declarer(store: Store, node_id: str) -> str:
    declared_seq = store.records.counts_from(node_id)
    assert declared_seq
    return next(store.log.events(after=declared_seq - 1)).author

"""Commands that take results back, or move them to another node."""

from collections.abc import Sequence
from dataclasses import replace

from hypotree.commands.notices import worth_measuring
from hypotree.commands.ownership import check_may_supersede
from hypotree.commands.recording import testable, warn_of_provenance, with_outcome
from hypotree.commands.transaction import Transaction
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.events import (
    EvidenceRecorded,
    EvidenceRetracted,
    NodeArchived,
    SourceAttached,
)
from hypotree.model.evidence import LoggedEvidence
from hypotree.model.text import count_of, quoted


def retract(
    transaction: Transaction, evidence_ids: Sequence[int], reason: str, move_to: str | None
) -> None:
    store = transaction.store
    destination = testable(store.graph.node(move_to)) if move_to else None
    for evidence_id in sorted(set(evidence_ids)):
        logged = store.records.get(evidence_id)
        check_may_retract(transaction, logged)
        if logged.retraction is not None:
            raise Refusal(f"Result {evidence_id} is already retracted. Leave it out.")
        if destination and destination.id == logged.evidence.node_id:
            raise Refusal(f"Result {evidence_id} is already on {destination.id!r}. Leave it out.")
        transaction.append(EvidenceRetracted(evidence_id, reason))
        if destination:
            _move(transaction, logged, destination.id)
        _drop_if_unused(transaction, logged.evidence.node_id)


def retract_where(
    transaction: Transaction, query: str, reason: str, move_to: str | None
) -> list[int]:
    """Take back the results that a query selects. Returns their ids."""
    from hypotree.engine.selection import results_where  # The query checker is slow to import.

    store = transaction.store
    with refusals_at("where"):
        ids = results_where(store, query)
    if not ids:
        transaction.warnings.append("No result matches that query, so none was retracted.")
        return []
    retract(transaction, ids, reason, move_to)
    transaction.settle()
    lost = [logged.evidence for logged in store.records.by_ids(ids)]
    fate = f"moved to {move_to!r}" if move_to else "retracted"
    again = "" if move_to else worth_measuring(store, lost)
    transaction.warnings.append(f"{count_of(len(ids), 'result')} {fate} ({quoted(ids)}).{again}")
    return ids


def check_may_retract(transaction: Transaction, logged: LoggedEvidence) -> None:
    deed = f"take back result {logged.evidence.id} on {logged.evidence.node_id!r}"
    transaction.caller.check_may_touch({logged.author, logged.measured_by}, deed)


def _move(transaction: Transaction, logged: LoggedEvidence, node_id: str) -> None:
    """Record a result again on another node.

    Its sources and rejections follow it. Its protocol and approvals were for another claim.
    """
    store, old = transaction.store, logged.evidence
    moved = replace(
        old,
        id=store.records.last_id() + 1,
        node_id=node_id,
        moved_from=old.id,
        first_author=logged.measured_by,
        protocol_id=None,
    )
    moved = with_outcome(store.graph.node(node_id), moved)
    check_may_supersede(transaction, node_id, moved)
    sources = store.lab.provenances([logged])[old.id].sources
    transaction.append(
        EvidenceRecorded(moved), *(SourceAttached(node_id, moved.id, s) for s in sources)
    )
    warn_of_provenance(transaction, moved)


def _drop_if_unused(transaction: Transaction, node_id: str) -> None:
    """Archive a combination that has no results left, unless it was handed out or built on."""
    store = transaction.store
    node = store.graph.find(node_id)
    is_used = store.records.live([node_id]) or store.graph.edges_out_of([node_id])
    if node and node.composed and not is_used and not store.leases.first_granted(node_id):
        transaction.append(NodeArchived(node_id, "its results were retracted"))

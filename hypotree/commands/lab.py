"""Commands that register protocols, attest runs, review results and attach sources."""

from collections.abc import Iterator

from hypotree.commands import ownership
from hypotree.commands.transaction import Transaction
from hypotree.model import codec
from hypotree.model.errors import Refusal
from hypotree.model.events import EvidenceReviewed, ProtocolRegistered, RunAttested, SourceAttached
from hypotree.model.evidence import Evidence, LoggedEvidence
from hypotree.model.lab import Attestation, Protocol, Provenance, Registration, Review, Source
from hypotree.model.text import count_of
from hypotree.store.store import Store


def register(transaction: Transaction, protocol: Protocol) -> Registration:
    """Make this the node's protocol. Nothing is logged if it is that already."""
    store, node_id, protocol_id = transaction.store, protocol.node_id, codec.digest(protocol)
    check_protocol(store, protocol)
    earlier = store.lab.current_protocol(node_id)
    if earlier and earlier.id == protocol_id:
        return earlier
    ownership.check_may_replace_protocol(transaction, node_id)
    transaction.append(ProtocolRegistered(protocol_id, protocol))
    if earlier:
        transaction.warnings.append(
            f"This replaces protocol {earlier.id}. Results that cite that one are still judged "
            "by it, and show that it was changed."
        )
    if results := store.records.history_length(node_id):
        transaction.warnings.append(
            f"This protocol comes after {count_of(results, 'result')} on {node_id!r}."
        )
    return store.lab.registrations([node_id])[node_id][-1]


def check_protocol(store: Store, protocol: Protocol) -> None:
    if protocol.passes_at == protocol.fails_at:
        raise Refusal("passes_at and fails_at must differ, to show which way is better.")
    if store.graph.node(protocol.node_id).is_goal:
        raise Refusal(
            f"{protocol.node_id!r} is a goal. Register a protocol for the hypothesis to test."
        )


def attest(transaction: Transaction, attestation: Attestation) -> str:
    """Log a run, and return its id. Only the process that ran it may call this, never a tool."""
    attestation_id = codec.digest(attestation)
    transaction.append(RunAttested(attestation_id, attestation))
    return attestation_id


def review(transaction: Transaction, evidence_id: int, given: Review) -> None:
    store, reviewer = transaction.store, transaction.caller.author
    logged = live_result(store, evidence_id)
    check_independent(store, logged, reviewer)
    if store.lab.provenances([logged])[evidence_id].reviews.get(reviewer) != given:
        transaction.append(EvidenceReviewed(logged.evidence.node_id, evidence_id, given))


def check_independent(store: Store, logged: LoggedEvidence, reviewer: str) -> None:
    evidence_id = logged.evidence.id
    runner = store.lab.provenances([logged])[evidence_id].attested_by
    earlier = (origin.author for origin in store.records.origins(logged))
    if reviewer in (logged.author, logged.measured_by, runner, *earlier):
        raise Refusal(
            f"Result {evidence_id} is the work of {reviewer}, who cannot review it. "
            "Ask another author."
        )


def attach(transaction: Transaction, evidence_id: int, source: Source) -> None:
    logged = live_result(transaction.store, evidence_id)
    attached = transaction.store.lab.provenances([logged])[evidence_id].sources
    if source in attached:
        return
    if any(other.location == source.location for other in attached):
        transaction.warnings.append(f"{source.location!r} is also attached with other content.")
    transaction.append(SourceAttached(logged.evidence.node_id, evidence_id, source))


def live_result(store: Store, evidence_id: int) -> LoggedEvidence:
    logged = store.records.get(evidence_id)
    counts_from = store.records.counts_from(logged.evidence.node_id)
    if logged.retraction is not None or counts_from is None or logged.seq < counts_from:
        raise Refusal(
            f"Result {evidence_id} no longer counts: it was retracted, or its node was archived "
            "or overwritten. A node's evidence history shows those that do."
        )
    return logged


def caveats(evidence: Evidence, provenance: Provenance) -> Iterator[str]:
    """The reasons to trust a result less than its protocol or attested run suggests."""
    if provenance.protocol_late:
        yield "its protocol was registered after the experiment began"
    if provenance.protocol_changed:
        yield "its protocol has been changed since it was registered"
    if provenance.mismatch:
        run = evidence.attestation_id
        yield f"not attested, as the run {run} had another {provenance.mismatch}"
    elif evidence.attestation_id and not provenance.attestation:
        yield f"not attested, as hypotree made no run {evidence.attestation_id!r}"

"""Checks on protocols, attestations, reviews, sources and checkpoints that come from outside."""

from hypotree.commands import handover, lab
from hypotree.model import codec, events
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence, LoggedEvidence
from hypotree.store.store import Store


def check_lab_work(event: events.Event, store: Store) -> None:
    match event.payload:
        case events.ProtocolRegistered(protocol_id, protocol):
            _check_digest("protocol_id", protocol_id, protocol)
            if store.graph.node(protocol.node_id).is_goal:
                raise Refusal(f"{protocol.node_id!r} is a goal, and a goal takes no protocol.")
            if protocol.passes_at == protocol.fails_at:
                raise Refusal("passes_at and fails_at must differ.")
        case events.RunAttested(attestation_id, run):
            _check_digest("attestation_id", attestation_id, run)
            if not run.executions:
                raise Refusal("executions is empty.")
            if store.lab.has_run(attestation_id):
                raise Refusal(f"The run {attestation_id} is there already.")
        case events.EvidenceReviewed(node_id, evidence_id):
            lab.check_independent(store, _result_on(node_id, evidence_id, store), event.author)
        case events.SourceAttached(node_id, evidence_id):
            _result_on(node_id, evidence_id, store)
        case events.EvidenceRecorded(evidence) if evidence.protocol_id:
            _check_cited_protocol(evidence, store)
        case events.CheckpointSaved() as saved:
            _check_checkpoint(saved, event.author, store)


def _check_checkpoint(saved: events.CheckpointSaved, author: str, store: Store) -> None:
    handover.check_checkpoint(store, saved.checkpoint)
    if saved.checkpoint_id != saved.checkpoint.id_by(author):
        raise Refusal("checkpoint_id is not the hash of its content and its author.")
    if store.checkpoints.has(saved.checkpoint_id):
        raise Refusal(f"The checkpoint {saved.checkpoint_id} is there already.")


def _check_digest(name: str, given: str, content: object) -> None:
    if given != codec.digest(content):
        raise Refusal(f"{name} is not the hash of its content. One of them was altered.")


def _result_on(node_id: str, evidence_id: int, store: Store) -> LoggedEvidence:
    logged = lab.live_result(store, evidence_id)
    if logged.evidence.node_id != node_id:
        raise Refusal(f"Result {evidence_id} is not on {node_id!r}.")
    return logged


def _check_cited_protocol(evidence: Evidence, store: Store) -> None:
    registered = store.lab.registrations([evidence.node_id])[evidence.node_id]
    if all(each.id != evidence.protocol_id for each in registered):
        raise Refusal(f"{evidence.node_id!r} has no protocol {evidence.protocol_id!r}.")

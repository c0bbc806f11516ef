"""Checks on the protocol and the attestation that a new result cites."""

from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.store.store import Store
from hypotree.views.lab import caveats
from hypotree.workspace.command import Command


def check_provenance(store: Store, node_id: str, evidence: Evidence) -> None:
    if evidence.protocol_id:
        _check_protocol(store, node_id, evidence)
    if evidence.attestation_id:
        _check_run_counts_once(store, node_id, evidence.attestation_id)


def warn_of_provenance(command: Command, evidence: Evidence) -> None:
    if evidence.protocol_id or evidence.attestation_id:
        store = command.store
        dossier = store.lab.dossiers([store.records.get(evidence.id)])[evidence.id]
        command.warnings += (f"Result {evidence.id}: {c}." for c in caveats(evidence, dossier))


def _check_protocol(store: Store, node_id: str, evidence: Evidence) -> None:
    registered = {each.id: each.protocol for each in store.lab.registrations([node_id])[node_id]}
    current = store.lab.current_protocol(node_id)
    if not current or evidence.protocol_id not in registered:
        advice = f"Its protocol is {current.id}." if current else "Register one first."
        raise Refusal(f"{node_id!r} has no protocol {evidence.protocol_id!r}. {advice}")
    metric = registered[evidence.protocol_id].metric
    if evidence.kind is EvidenceKind.LOGICAL and not evidence.values(metric):
        raise Refusal(
            f"Protocol {evidence.protocol_id} judges {metric!r}. Give it as value or samples."
        )


def _check_run_counts_once(store: Store, node_id: str, attestation_id: str) -> None:
    citing = [
        entry
        for entry in store.records.live([node_id]).get(node_id, ())
        if isinstance(entry, LoggedEvidence) and entry.evidence.attestation_id == attestation_id
    ]
    for evidence_id, dossier in store.lab.dossiers(citing).items():
        if dossier.attested_run:
            raise Refusal(
                f"The run {attestation_id} is already recorded, as result {evidence_id}, and "
                "counts once. To record it otherwise, retract that result first."
            )

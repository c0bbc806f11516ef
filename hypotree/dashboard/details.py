"""What the page shows of one node: its evidence, and its proof with the rules' own text."""

from dataclasses import asdict

from hypotree.logic.inventory import inventory
from hypotree.model.errors import HypotreeError
from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.lab import Dossier
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty
from hypotree.views.evidence import evidence_view, measurement
from hypotree.views.lab import dossier_lines
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.explaining import explain

_MOST_RESULTS = 30
_PROOF_DEPTH = 12


def record_of(store: Store, node_id: str) -> Json:
    node = store.graph.node(node_id)
    counts_from = store.records.counts_from(node_id)
    newest = store.records.history(node_id, _MOST_RESULTS, 0)
    dossiers = store.lab.dossiers(newest)
    return {
        "statement": node.statement,
        "tags": node.tags,
        "evidence": [_result(each, dossiers[each.evidence.id], counts_from) for each in newest],
        "evidence_total": store.records.history_length(node_id),
    }


def proof_of(store: Store, node_id: str) -> Json:
    """When the rules give no proof, it says why, so that the evidence can still be shown."""
    try:
        lines = explain(store, node_id, _PROOF_DEPTH).lines
        rules = inventory(rules_in_force(store)).rules
    except HypotreeError as error:
        return {"no_proof": str(error)}
    sources = {f"{rule.file}:{rule.line}": rule.source for rule in rules}
    return {
        "proof": [
            without_empty(asdict(line) | {"source": sources.get(line.location or "")})
            for line in lines
        ]
    }


def _result(logged: LoggedEvidence, dossier: Dossier, counts_from: int | None) -> Json:
    ran = logged.evidence.kind is EvidenceKind.LOGICAL
    outcome = measurement(logged.evidence) if ran else "could not be run"
    view = evidence_view(logged, dossier, (), counts_from, whole=False)
    rigour = list(dossier_lines(logged.evidence, dossier))
    return without_empty(view | {"outcome": outcome, "rigour": rigour})

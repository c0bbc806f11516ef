"""The data that the page draws: the graph with its history, and one node's details."""

from collections.abc import Iterator
from dataclasses import asdict

from hypotree.asp.inventory import inventory
from hypotree.commands.leasing import leased_ids
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import shown_status
from hypotree.model.errors import HypotreeError
from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.lab import Provenance
from hypotree.model.nodes import DEAD, Node
from hypotree.model.reasons import WORDINGS
from hypotree.model.text import clip
from hypotree.planning.scope import candidates_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty
from hypotree.views.explaining import explain
from hypotree.views.results import evidence_view, measurement, provenance_lines
from hypotree.views.uncounted import uncounted_on

_MOST_RESULTS = 30
_PROOF_DEPTH = 12


def revision(store: Store) -> str:
    """A short text that changes whenever the scene does, and is cheap to compute."""
    leases = (f"{lease.claim_id}@{lease.expires_at:.0f}" for lease in store.leases.active())
    return " ".join((str(store.log.end()[0]), *leases))


def scene(workspace: Workspace, store: Store) -> Json:
    ids = store.graph.ids()
    nodes = store.graph.nodes(ids)
    searches = [nodes[goal_id] for goal_id in store.graph.search_goals()]
    edges = [(edge.src, edge.dst, edge.type.value) for edge in store.graph.edges_into(ids)]
    history = store.history.of(ids)
    born = min((held.from_time for held in history), default="")
    return {
        "revision": revision(store),
        "name": workspace.identity.project.name if workspace.identity else "memory",
        "read_only": workspace.read_only,
        "dead_statuses": sorted(DEAD),
        "nodes": list(_cards(store, nodes)),
        "edges": edges + [edge for goal in searches for edge in _implied_edges(store, goal)],
        "moments": [time for time in store.log.times() if time >= born],
        "reasons": WORDINGS,
        "history": [(held.from_time, held.node_id, held.status, held.reason) for held in history],
    }


def _cards(store: Store, nodes: dict[str, Node]) -> Iterator[Json]:
    leased, steering = leased_ids(store), store.steering.all()
    for node_id, belief in store.beliefs.of(nodes).items():
        node = nodes[node_id]
        yield without_empty(
            {
                "id": node_id,
                "title": node.title,
                "label": clip(node.statement, 200),
                "status": shown_status(belief, leased),
                "own_status": node_id in leased and belief.status,
                "reason": belief.reason,
                "is_run": node.composed or node.trial,
                "outcomes": node.is_check and not node.clue and node.outcomes,
                "is_clue": bool(node.clue),
                "question": belief.question,
                "is_goal": belief.is_goal,
                "next_depth": max(belief.depth, belief.offered_depth or 0) or None,
                "stale": belief.stale,
                "leased": node_id in leased,
                "steering": steering.get(node_id),
            }
        )


def _implied_edges(store: Store, goal: Node) -> list[tuple[str, str, str]]:
    """A search goal has no edges of its own, and would otherwise float beside its work."""
    answers = (a.node_id for found in store.beliefs.answers(goal.questions).values() for a in found)
    return [(node_id, goal.id, "SEARCH") for node_id in candidates_of(store, goal.id) or answers]


def record_of(store: Store, node_id: str) -> Json:
    node = store.graph.node(node_id)
    counts_from = store.records.counts_from(node_id)
    newest = store.records.history(node_id, _MOST_RESULTS, 0)
    provenances = store.lab.provenances(newest)
    uncounted = {each.evidence.id: each for each in uncounted_on(store, [node_id])}
    results = (_result(each, provenances[each.evidence.id], counts_from) for each in newest)
    return {
        "statement": node.statement,
        "tags": node.tags,
        "evidence": [
            result | ({"lapse": lapse.view()} if (lapse := uncounted.get(result["id"])) else {})
            for result in results
        ],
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


def _result(logged: LoggedEvidence, provenance: Provenance, counts_from: int | None) -> Json:
    ran = logged.evidence.kind is EvidenceKind.LOGICAL
    outcome = measurement(logged.evidence) if ran else "could not be run"
    if ran and logged.evidence.success in (0, 1) and logged.evidence.runs <= 1:
        verdict = "passed" if logged.evidence.success else "failed"
        outcome = verdict if outcome.startswith("success ") else f"{verdict}, {outcome}"
    view = evidence_view(logged, provenance, (), counts_from, whole=False)
    rigour = list(provenance_lines(logged.evidence, provenance))
    return without_empty(view | {"outcome": outcome, "rigour": rigour})

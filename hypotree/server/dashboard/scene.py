"""The data that the page draws: the graph, each search's progress, and one node's details."""

from collections.abc import Iterator
from dataclasses import asdict

from hypotree.asp.inventory import inventory
from hypotree.commands.leasing import leased_ids
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.counted import counted_records
from hypotree.engine.workspace import Workspace
from hypotree.evidence.best import beats_all, shown_value
from hypotree.model.beliefs import shown_status
from hypotree.model.errors import HypotreeError
from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.lab import Provenance
from hypotree.model.nodes import DEAD, Direction, Metric, Node
from hypotree.model.text import clip
from hypotree.planning.conflicts import conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.results import Results
from hypotree.planning.scope import candidates_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty
from hypotree.views.conflicts import conflict_view, contradictions
from hypotree.views.explaining import explain
from hypotree.views.results import evidence_view, measurement, provenance_lines

_MOST_CONFLICTS = 50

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
    return {
        "revision": revision(store),
        "name": workspace.identity.project.name if workspace.identity else "memory",
        "read_only": workspace.read_only,
        "dead_statuses": sorted(DEAD),
        "nodes": list(_cards(store, nodes)),
        "edges": edges + [edge for goal in searches for edge in _implied_edges(store, goal)],
        "conflicts": _conflicts(store),
        "leases": [
            {"node_id": lease.node_id, "owner": lease.owner, "expires_at": lease.expires_at}
            for lease in store.leases.active()
        ],
        "searches": [progress_of(store, goal) for goal in searches],
        "history": [
            (held.from_time, held.node_id, held.status, held.reason)
            for held in store.history.of(ids)
        ],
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
                "reason": belief.reason,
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


def _conflicts(store: Store) -> Json:
    found = [conflict for conflict in conflicts(store) if conflict.is_open]
    shown: list[Json] = []
    if found:
        narrowing = Narrowing(Results(store))
        shown = [conflict_view(store, narrowing, each) for each in found[:_MOST_CONFLICTS]]
    contested = contradictions(store)
    shown += ({"source_node_id": each["node_id"], **each} for each in contested[:_MOST_CONFLICTS])
    return {"shown": shown, "total": len(found) + len(contested)}


def progress_of(store: Store, goal: Node) -> Json:
    """A search's chart: each candidate at its standing score, and the steps up to the best.

    A candidate is drawn at its latest experiment. The last step is the best that `status` names.
    """
    from hypotree.planning.search.searcher import Searcher  # numpy is slow to import

    metric = goal.metric or Metric("success", Direction.MAX, goal.target_metric)
    search = Searcher(store, goal)
    state, best = search.state, search.best()
    scores = {each.belief.node_id: each.scores for each in state.candidates}
    answers = {answer.node_id for found in state.answers for answer in found}
    experiments = _experiments(store, answers.union(scores))
    latest = {logged.evidence.node_id: number for number, logged in enumerate(experiments, 1)}
    drawn = sorted((node_id for node_id in latest if scores.get(node_id)), key=latest.__getitem__)
    steps: dict[str, tuple[float, ...]] = {}
    if best:
        for node_id in drawn[: drawn.index(best.node_id)]:
            is_below_best = beats_all(scores[best.node_id], {node_id: scores[node_id]})
            if node_id in state.contenders and is_below_best and beats_all(scores[node_id], steps):
                steps[node_id] = scores[node_id]
        steps[best.node_id] = scores[best.node_id]
    points = [
        {
            "experiment": latest[node_id],
            "node_id": node_id,
            "value": shown_value(goal, scores[node_id]),
            "is_best": node_id in steps,
        }
        for node_id in drawn
    ]
    return {
        "goal_id": goal.id,
        "metric": asdict(metric),
        "experiments": len(experiments),
        "budget": goal.budget,
        "points": points,
    }


def _experiments(store: Store, ids: set[str]) -> list[LoggedEvidence]:
    found = (
        entry
        for entries in counted_records(store, ids).values()
        for entry in entries
        if isinstance(entry, LoggedEvidence) and entry.evidence.kind is EvidenceKind.LOGICAL
    )
    return sorted(found, key=lambda logged: logged.seq)


def record_of(store: Store, node_id: str) -> Json:
    node = store.graph.node(node_id)
    counts_from = store.records.counts_from(node_id)
    newest = store.records.history(node_id, _MOST_RESULTS, 0)
    provenances = store.lab.provenances(newest)
    return {
        "statement": node.statement,
        "tags": node.tags,
        "evidence": [_result(each, provenances[each.evidence.id], counts_from) for each in newest],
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
    view = evidence_view(logged, provenance, (), counts_from, whole=False)
    rigour = list(provenance_lines(logged.evidence, provenance))
    return without_empty(view | {"outcome": outcome, "rigour": rigour})

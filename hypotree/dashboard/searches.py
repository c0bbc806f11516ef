"""The best result so far against experiments, for a search goal."""

from dataclasses import asdict
from statistics import fmean

from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.nodes import DEAD, Direction, Metric, Node
from hypotree.store.store import Store
from hypotree.views.bounds import Json


def candidates_of(store: Store, goal: Node) -> list[str]:
    inputs = store.beliefs.goal_inputs(goal.id)
    return [node_id for node_id, marks in inputs.items() if "candidate" in marks]


def progress_of(store: Store, goal: Node) -> Json:
    """Every experiment takes a step. Only a living candidate can be the best."""
    metric = goal.metric or Metric("success", Direction.MAX, goal.target_metric)
    candidates = store.beliefs.of(candidates_of(store, goal))
    answers = {a.node_id for found in store.beliefs.answers(goal.questions).values() for a in found}
    experiments = _experiments(store, answers.union(candidates))
    points: list[Json] = []
    best: float | None = None
    for number, logged in enumerate(experiments, 1):
        result = logged.evidence
        values = result.values(metric.name) if goal.metric else result.successes
        if not (values and result.node_id in candidates):
            continue
        value = fmean(values)
        is_best = candidates[result.node_id].status not in DEAD and (
            best is None or metric.as_score(value) > metric.as_score(best)
        )
        best = value if is_best else best
        points.append(
            {"experiment": number, "node_id": result.node_id, "value": value, "is_best": is_best}
        )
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
        for entries in store.records.live(ids).values()
        for entry in entries
        if isinstance(entry, LoggedEvidence) and entry.evidence.kind is EvidenceKind.LOGICAL
    )
    return sorted(found, key=lambda logged: logged.seq)

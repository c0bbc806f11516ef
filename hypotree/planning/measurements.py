"""Reads what the parents of a goal with a metric have measured, and what they still lack."""

from collections.abc import Collection
from dataclasses import replace

from hypotree.engine.inputs import settled_inputs
from hypotree.evidence import best
from hypotree.model.nodes import Node
from hypotree.model.readings import RecordSummary
from hypotree.planning.scope import blocked_or_withheld
from hypotree.planning.steps import BestSoFar
from hypotree.store.store import Store


def best_parent(store: Store, goal: Node) -> BestSoFar | None:
    """The best of the nodes that are wired to a goal. Of equals, the first by id."""
    records = _measured(store, goal, {"depends", "alternative"})
    scores = {node_id: best.standing_scores(goal, records[node_id]) for node_id in sorted(records)}
    if (leader := best.leader(scores)) is None:
        return None
    return BestSoFar(leader, {}, best.shown_value(goal, scores[leader]), None)


def front_of(store: Store, goal: Node) -> dict[str, dict[str, float]]:
    """Among a goal's parents or candidates, those that no other beats on every objective."""
    return best.front(goal, _measured(store, goal, {"depends", "alternative", "candidate"}))


def _measured(store: Store, goal: Node, roles: set[str]) -> dict[str, RecordSummary]:
    """The results of a goal's inputs in these roles, unless they are dead, blocked or withheld."""
    inputs = store.beliefs.goal_inputs(goal.id)
    ids = {i for i, marks in inputs.items() if roles & {*marks}} - blocked_or_withheld(store)
    beliefs = store.beliefs.of(ids).values()
    measured = [
        belief.node_id for belief in beliefs if belief.readings and best.may_be_best(belief)
    ]
    found = {each.node.id: each.standing for each in settled_inputs(store, measured)}
    return {node_id: found[node_id] for node_id in measured}


def missing_metrics(store: Store, node_ids: Collection[str]) -> dict[str, tuple[str, ...]]:
    """For nodes that have results, the metrics of their goals that those results lack."""
    lacking = [
        tuple(map(str, a.args)) for a in store.beliefs.findings("unmeasured", about=node_ids)
    ]
    if not lacking:
        return {}
    goals = store.graph.nodes({goal_id for _, goal_id in lacking})
    found = settled_inputs(store, {node_id for node_id, _ in lacking})
    records = {each.node.id: each.standing for each in found}
    missing: dict[str, dict[str, None]] = {}
    for node_id, goal_id in lacking:
        goal = goals[goal_id]
        for each in [replace(goal, metric=m, objectives=()) for m in goal.objectives] or [goal]:
            if not best.standing_batches(each, records[node_id]):
                missing.setdefault(node_id, {})[best.metric_name(each)] = None
    for atom in store.beliefs.findings("unchecked", about=records):
        missing.setdefault(str(atom.args[0]), {})[str(atom.args[2])] = None
    return {node_id: tuple(names) for node_id, names in missing.items()}

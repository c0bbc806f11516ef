"""Gather from the store all that bears on some nodes' facts."""

from collections import defaultdict
from collections.abc import Collection

from hypotree.logic.facts import Situation
from hypotree.logic.readings import Bar, standing_of
from hypotree.model.nodes import Edge, EdgeType, Node
from hypotree.model.readings import Thresholds
from hypotree.store.store import Store


def situations_of(store: Store, ids: Collection[str], thresholds: Thresholds) -> list[Situation]:
    nodes = store.graph.nodes(ids)
    hypotheses = [node.id for node in nodes.values() if not node.is_goal]
    edges: dict[str, list[Edge]] = defaultdict(list)
    for edge in store.graph.edges_between_hypotheses(into=hypotheses):
        edges[edge.dst].append(edge)

    into_goals = store.graph.edges_into_goals(out_of=hypotheses)
    goals = store.graph.nodes({edge.dst for edge in into_goals})
    fed: dict[str, list[Node]] = defaultdict(list)
    judged_by: dict[str, list[Node]] = defaultdict(list)
    for edge in into_goals:
        edges[edge.src].append(edge)
        fed[edge.src].append(goals[edge.dst])
        if edge.type is not EdgeType.REFINEMENT:
            judged_by[edge.src].append(goals[edge.dst])

    records = store.records.live(nodes)
    checkout = store.log.checkout()
    situations = []
    for node in nodes.values():
        bar = Bar.of(node, judged_by[node.id], thresholds)
        standing = standing_of(node, records.get(node.id, ()), bar, thresholds, checkout)
        situations.append(Situation(node, edges[node.id], fed[node.id], standing))
    return situations

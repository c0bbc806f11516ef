"""Loads the edges, goals and results needed to write a node's facts for the solver."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hypotree.evidence.readings import PassCriteria, summarise_record
from hypotree.model.evidence import LoggedEvidence, Override
from hypotree.model.lab import Provenance
from hypotree.model.nodes import Edge, EdgeType, Node, Steering
from hypotree.model.readings import RecordSummary, Thresholds
from hypotree.store.store import Store


class ProvenanceLoader:
    """Read for many nodes at once, and only if a rule asks for one."""

    def __init__(
        self, store: Store, records: Mapping[str, Sequence[LoggedEvidence | Override]]
    ) -> None:
        self._store, self._records = store, records

    @cached_property
    def by_result(self) -> dict[int, Provenance]:
        entries = (entry for record in self._records.values() for entry in record)
        return self._store.lab.provenances([e for e in entries if isinstance(e, LoggedEvidence)])


class NodeInputs(NamedTuple):
    """A node with all that bears on its facts.

    An edge into a goal belongs to the parent, so that a goal with many parents stays small.
    """

    node: Node
    edges: Sequence[Edge]
    fed_goals: Sequence[Node]
    searched_by: Sequence[Node]
    candidate_for: Sequence[Node]
    standing: RecordSummary
    steering: Steering | None
    provenances: ProvenanceLoader


def load_inputs(store: Store, ids: Collection[str], thresholds: Thresholds) -> list[NodeInputs]:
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

    searches = Searches(store, nodes, edges)
    records = store.records.live(nodes)
    checkout = store.log.checkout()
    steering = store.steering.all()
    provenances = ProvenanceLoader(store, records)
    loaded = []
    for node in nodes.values():
        candidate_for = searches.tried_by(node)
        bar = PassCriteria.of(node, judged_by[node.id], candidate_for, thresholds)
        record = records.get(node.id, ())
        if any(isinstance(e, LoggedEvidence) and e.evidence.protocol_id for e in record):
            registered = store.lab.registrations([node.id])[node.id]
            bar = replace(bar, protocols={each.id: each.protocol for each in registered})
        standing = summarise_record(record, bar, thresholds, checkout)
        around = (edges[node.id], fed[node.id], searches.over(node), candidate_for)
        loaded.append(NodeInputs(node, *around, standing, steering.get(node.id), provenances))
    return loaded


class Searches:
    """The search goals that some nodes are answers or candidates for."""

    def __init__(
        self, store: Store, nodes: Mapping[str, Node], edges: Mapping[str, Sequence[Edge]]
    ) -> None:
        self._goals = list(store.graph.nodes(store.graph.search_goals()).values())
        self._edges = edges
        parents = {edge.src for node_id in nodes for edge in edges[node_id]} if self._goals else ()
        self._question_of = store.beliefs.questions_of(parents)

    def over(self, answer: Node) -> list[Node]:
        return [goal for goal in self._goals if answer.exclusion_group in goal.questions]

    def tried_by(self, node: Node) -> list[Node]:
        """A candidate combines exactly one answer to each of a goal's questions."""
        if not self._goals or node.is_goal:
            return []
        answered = Counter(
            self._question_of.get(edge.src)
            for edge in self._edges[node.id]
            if edge.dst == node.id and edge.type is EdgeType.DEPENDENCY and not node.own_claim
        )
        return [
            goal
            for goal in self._goals
            if goal.questions == (node.exclusion_group,)
            or (len(goal.questions) > 1 and all(answered[q] == 1 for q in goal.questions))
        ]

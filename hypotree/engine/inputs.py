"""Loads the edges, goals and results needed to write a node's facts for the solver."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

from hypotree.asp.ruleset import RuleSet
from hypotree.engine import verdicts
from hypotree.engine.verdict_facts import Measured
from hypotree.model.atoms import Atom
from hypotree.model.evidence import LiveRecord, LoggedEvidence, Override, time_of
from hypotree.model.lab import Provenance
from hypotree.model.nodes import Edge, EdgeType, Node, Steering
from hypotree.model.readings import RecordSummary
from hypotree.store.store import Store

Discounts: TypeAlias = Mapping[str, Mapping[int, tuple[str, ...]]]
"""For each node, the ids of its results that do not count, each with the rules' reasons."""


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


@dataclass(frozen=True, slots=True)
class NodeInputs:
    """A node with all that bears on its facts.

    An edge into a goal belongs to the parent, so that a goal with many parents stays small.
    """

    measured: Measured
    edges: Sequence[Edge]
    fed_goals: Sequence[Node]
    searched_by: Sequence[Node]
    standing: RecordSummary
    steering: Steering | None
    provenances: ProvenanceLoader
    record: Sequence[LoggedEvidence | Override]
    """All that is not retracted, oldest first, whether it counts or not."""
    discounts: Mapping[int, tuple[str, ...]]
    day: str | None
    """The date that results are aged by."""

    @property
    def assumptions(self) -> list[str]:
        results = (entry for entry in self.record if isinstance(entry, LoggedEvidence))
        return sorted({node_id for logged in results for node_id in logged.evidence.assumes})

    @property
    def node(self) -> Node:
        return self.measured.node


class Surroundings:
    """The edges and goals around some nodes."""

    def __init__(self, store: Store, ids: Collection[str]) -> None:
        self._store = store
        self.nodes = store.graph.nodes(ids)
        hypotheses = [node.id for node in self.nodes.values() if not node.is_goal]
        self.edges: dict[str, list[Edge]] = defaultdict(list)
        for edge in store.graph.edges_between_hypotheses(into=hypotheses):
            self.edges[edge.dst].append(edge)
        into_goals = store.graph.edges_into_goals(out_of=hypotheses)
        self._goals = store.graph.nodes({edge.dst for edge in into_goals})
        for edge in into_goals:
            self.edges[edge.src].append(edge)
        self._searches = list(store.graph.nodes(store.graph.search_goals()).values())
        parents = {e.src for edges in self.edges.values() for e in edges} if self._searches else ()
        self._question_of = store.beliefs.questions_of(parents)

    def fed_goals(self, node: Node) -> list[Node]:
        return [self._goals[edge.dst] for edge in self.edges[node.id] if edge.src == node.id]

    def searches_over(self, answer: Node) -> list[Node]:
        return [goal for goal in self._searches if answer.exclusion_group in goal.questions]

    def measured(
        self,
        node: Node,
        record: Sequence[LoggedEvidence | Override] = (),
        discounted: Collection[int] = (),
    ) -> Measured:
        edges = self.edges[node.id]
        wired = [
            self._goals[edge.dst]
            for edge in edges
            if edge.src == node.id and edge.type is not EdgeType.REFINEMENT
        ]
        members = [e.src for e in edges if e.dst == node.id and e.type is EdgeType.DEPENDENCY]
        searches = searches_for(node, [self._question_of.get(m) for m in members], self._searches)
        live = LiveRecord.of(without_discounted(record, discounted))
        protocols = {}
        if any(isinstance(e, LoggedEvidence) and e.evidence.protocol_id for e in record):
            registered = self._store.lab.registrations([node.id])[node.id]
            protocols = {each.id: each.protocol for each in registered}
        return Measured(node, live, wired, searches, protocols)


def searches_for(
    node: Node, questions: Sequence[str | None], searches: Sequence[Node]
) -> list[Node]:
    """The search goals that a node is a candidate for, given the questions of its members.

    A candidate combines exactly one answer to each of a goal's questions.
    """
    if not searches or node.is_goal:
        return []
    answered = Counter(() if node.own_claim else questions)
    return [
        goal
        for goal in searches
        if goal.questions == (node.exclusion_group,)
        or (len(goal.questions) > 1 and all(answered[q] == 1 for q in goal.questions))
    ]


def load_measured(store: Store, ids: Collection[str]) -> list[Measured]:
    around, records = Surroundings(store, ids), counted_records(store, ids)
    return [around.measured(node, records.get(node.id, ())) for node in around.nodes.values()]


def stored_discounts(store: Store, ids: Collection[str] | None) -> Discounts:
    """What the rules last discounted, on these nodes or on all."""
    return discounts_in(store.beliefs.findings("discounted", about=ids))


def discounts_in(atoms: Iterable[Atom]) -> Discounts:
    found: dict[str, dict[int, tuple[str, ...]]] = defaultdict(dict)
    for _, (node_id, number, why) in sorted(atoms, key=repr):
        reasons = found[str(node_id)]
        reasons[int(number)] = (*reasons.get(int(number), ()), str(why))
    return dict(found)


def counted_records(
    store: Store, ids: Collection[str]
) -> dict[str, Sequence[LoggedEvidence | Override]]:
    """Each node's overrides, and its results that are neither retracted nor discounted."""
    records = store.records.live(ids)
    discounts = stored_discounts(store, records) if records else {}
    return {i: without_discounted(record, discounts.get(i, ())) for i, record in records.items()}


def without_discounted(
    record: Sequence[LoggedEvidence | Override], discounted: Collection[int]
) -> Sequence[LoggedEvidence | Override]:
    if not discounted:
        return record
    return [e for e in record if isinstance(e, Override) or e.evidence.id not in discounted]


def load_inputs(
    store: Store, ids: Collection[str], rules: RuleSet, discounts: Discounts | None = None
) -> list[NodeInputs]:
    """`discounts` replaces the stored ones, while those are being brought up to date."""
    if not ids:
        return []
    around = Surroundings(store, ids)
    records = store.records.live(around.nodes)
    if discounts is None:
        discounts = stored_discounts(store, records) if records else {}
    measured = [
        around.measured(node, records.get(node.id, ()), discounts.get(node.id, ()))
        for node in around.nodes.values()
    ]
    summaries = verdicts.summarise(measured, rules)

    checkout, steering = store.log.checkout(), store.steering.all()
    day = store.log.day() if "age_days" in rules.optional_inputs else None
    provenances = ProvenanceLoader(store, records)
    loaded = []
    for each, summary in zip(measured, summaries, strict=True):
        node, commit = each.node, summary.passed_commit
        is_stale = commit and checkout and commit != checkout
        inputs = NodeInputs(
            each,
            around.edges[node.id],
            around.fed_goals(node),
            around.searches_over(node),
            replace(summary, stale=True) if is_stale else summary,
            steering.get(node.id),
            provenances,
            sorted(records.get(node.id, ()), key=lambda entry: (time_of(entry), entry.seq)),
            discounts.get(node.id, {}),
            day,
        )
        loaded.append(inputs)
    return loaded

"""Loads the edges, goals and results needed to write a node's facts for the solver."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from hypotree.asp.ruleset import RuleSet
from hypotree.engine import verdicts
from hypotree.engine.adoption import rules_in_force
from hypotree.engine.counted import Discounts, counted_records, stored_discounts, without_discounted
from hypotree.engine.diagnosing import cause_that_leads, diagnoses
from hypotree.engine.improving import Campaign, campaigns
from hypotree.engine.verdict_facts import Measured
from hypotree.engine.weighing import Lead, lead_of
from hypotree.model.evidence import LiveRecord, LoggedEvidence, Override, time_of
from hypotree.model.lab import Provenance
from hypotree.model.nodes import Edge, EdgeType, Node, Regime, Steering
from hypotree.model.readings import RecordSummary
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
    lead: Lead | None = None
    """For a goal that odds meet, its likeliest explanation."""
    campaigns: Sequence[Campaign] = ()
    """Those of which it is the baseline or a change."""

    @property
    def assumptions(self) -> list[str]:
        results = (entry for entry in self.record if isinstance(entry, LoggedEvidence))
        return sorted({node_id for logged in results for node_id in logged.evidence.assumes})

    @property
    def node(self) -> Node:
        return self.measured.node


class Surroundings:
    """The edges and goals around some nodes."""

    def __init__(
        self, store: Store, ids: Collection[str], discounts: Discounts | None = None
    ) -> None:
        self._store = store
        self.campaigns = campaigns(store, discounts)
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
        self._flaky = [Counter(d.questions) for _, d in diagnoses(store) if d.flaky]
        needs_questions = self._searches or self._flaky
        parents = {e.src for edges in self.edges.values() for e in edges} if needs_questions else ()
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
        questions = [self._question_of.get(member) for member in members]
        searches = searches_for(node, dict(zip(members, questions, strict=True)), self._searches)
        answered = [node.exclusion_group] if node.exclusion_group or node.own_claim else questions
        is_flaky = bool(self._flaky) and Counter(answered) in self._flaky
        if is_flaky:
            node = replace(node, evidence_regime=Regime.STOCHASTIC)
        live = LiveRecord.of(without_discounted(record, discounted))
        protocols = {}
        if any(isinstance(e, LoggedEvidence) and e.evidence.protocol_id for e in record):
            registered = self._store.lab.registrations([node.id])[node.id]
            protocols = {each.id: each.protocol for each in registered}
        baselines = [(c.goal, c.baseline_values) for c in self.campaigns if c.has(node)]
        return Measured(node, live, wired, searches, protocols, is_flaky, baselines)


def searches_for(
    node: Node, members: Mapping[str, str | None], searches: Sequence[Node]
) -> list[Node]:
    """The search goals that a node is a candidate for, given the question of each member.

    A candidate has exactly one answer to each of a goal's questions, and a value within each of
    its ranges, unless that setting is switched off.
    """
    if not searches or node.is_goal:
        return []
    own = {node.exclusion_group: node.id} if node.exclusion_group else {}
    answered = Counter(() if node.own_claim else members.values())
    answers = {
        question: i for i, question in members.items() if question and answered[question] == 1
    }
    values = (node.trial and node.param_config) or {}

    def combines(goal: Node) -> bool:
        ranges = goal.ranges or {}
        joins = sum(q in answers for q in goal.questions) > 1 or not ranges.keys().isdisjoint(
            values
        )
        return joins and all(
            ranges[name].holds(values.get(name)) if name in ranges else name in answers
            for name in goal.switched_on(answers)
        )

    return [
        goal
        for goal in searches
        if (node.exclusion_group in goal.questions and goal.switched_on(own) == (*own,))
        or combines(goal)
    ]


def load_measured(store: Store, ids: Collection[str]) -> list[Measured]:
    around, records = Surroundings(store, ids), counted_records(store, ids)
    return [around.measured(node, records.get(node.id, ())) for node in around.nodes.values()]


def load_inputs(
    store: Store,
    ids: Collection[str],
    rules: RuleSet,
    discounts: Discounts | None = None,
    *,
    with_odds: bool = True,
) -> list[NodeInputs]:
    """`discounts` replaces the stored ones, while those are being brought up to date.

    The odds are read from stored beliefs, so leave them out until those are settled.
    """
    if not ids:
        return []
    around = Surroundings(store, ids, discounts)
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
            _lead(store, node) if with_odds and node.weighed_questions else None,
            [campaign for campaign in around.campaigns if campaign.has(node)],
        )
        loaded.append(inputs)
    return loaded


def settled_inputs(store: Store, ids: Collection[str]) -> list[NodeInputs]:
    """For readers, by id. Several views of a search load its nodes once."""
    known: dict[str, NodeInputs] = store.db.memo.get("inputs", {})
    if new := [node_id for node_id in ids if node_id not in known]:
        known |= {each.node.id: each for each in load_inputs(store, new, rules_in_force(store))}
        store.db.memo["inputs"] = known
    return [known[node_id] for node_id in sorted(known.keys() & ids)]


def _lead(store: Store, goal: Node) -> Lead:
    return cause_that_leads(store, goal.diagnose) if goal.diagnose else lead_of(store, goal)

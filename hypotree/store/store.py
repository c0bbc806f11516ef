"""One workspace's tables, and how an event changes them."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

from hypotree.model import events
from hypotree.model.events import Event
from hypotree.model.nodes import Edge, Node
from hypotree.store.beliefs import Beliefs
from hypotree.store.changes import Changes
from hypotree.store.checks import Checks
from hypotree.store.database import Database
from hypotree.store.graph import Graph, Steerings
from hypotree.store.handover import Checkpoints, Delegations, Messages
from hypotree.store.history import History
from hypotree.store.lab import Lab
from hypotree.store.leases import Leases
from hypotree.store.log import Log
from hypotree.store.overview import Overview, Texts
from hypotree.store.records import Records
from hypotree.store.slices import Slices
from hypotree.store.tokens import Tokens


class Store:
    def __init__(self, db: Database) -> None:
        self.db = db
        self.log = Log(db)
        self.graph = Graph(db)
        self.checks = Checks(db)
        self.changes = Changes(db)
        self.records = Records(db)
        self.lab = Lab(db)
        self.checkpoints = Checkpoints(db)
        self.delegations = Delegations(db)
        self.steering = Steerings(db)
        self.slices = Slices(db)
        self.beliefs = Beliefs(db)
        self.history = History(db)
        self.leases = Leases(db)
        self.messages = Messages(db)
        self.tokens = Tokens(db)
        self.overview = Overview(db)
        self.texts = Texts(db)

    def project(self, *logged: Event) -> list[str]:
        """Apply events to the projections. Returns the nodes whose facts they may change."""
        touched = []
        # New nodes and edges come by the thousand, so each run of them is written at once.
        for kind, run in groupby(logged, key=lambda event: type(event.payload)):
            stated: list[tuple[Event, Any]] = [(event, event.payload) for event in run]
            if kind in (events.NodeDeclared, events.NodeAmended):
                nodes = [(event, payload.node) for event, payload in stated]
                touched += self._put(nodes, afresh=kind is events.NodeDeclared)
            elif kind is events.EdgeAdded:
                self.graph.link((event, payload.edge) for event, payload in stated)
                touched += self._touched_by_edges([added.edge for _, added in stated])
            else:
                touched += (node_id for event, _ in stated for node_id in self._project_one(event))
        return touched

    def _touched_by_edges(self, edges: list[Edge]) -> list[str]:
        """An edge is among its child's facts, and also its parent's if it leads to a goal."""
        children = {edge.dst: None for edge in edges}
        goals = {goal.node_id for goal in self.slices.goals_among(children)}
        return [*(edge.src for edge in edges if edge.dst in goals), *children]

    def _project_one(self, event: Event) -> list[str]:
        match payload := event.payload:
            case events.NodeArchived(node_id):
                node = self.graph.node(node_id)
                touched = [
                    node_id,
                    *self._answers_and_children(node.questions + node.flaky_questions),
                ]
                touched += self._neighbours(node_id) + self.slices.remove(node_id)
                touched += self._weighed_with(node) + self._trials_of(node)
                self.graph.remove(node_id)
                self.checks.remove([node_id])
                touched += self._compared_with(node)
                self.changes.remove([node_id])
                self.steering.remove(node_id)
                if node.is_goal:
                    self.delegations.remove(node_id)
                self.history.end(event, [node_id])
                return touched
            case events.EdgeRemoved(edge):
                self.graph.unlink(edge)
                return [edge.src, edge.dst]
            case events.EvidenceRecorded(evidence):
                self.records.add(event, evidence)
                return [evidence.node_id]
            case events.EvidenceRetracted(evidence_id, reason):
                self.records.retract(event, evidence_id, reason)
                return [self.records.get(evidence_id).evidence.node_id]
            case events.ValuesNamed(evidence_ids, metric_name):
                return self.records.name_values(evidence_ids, metric_name)
            case events.StatusOverridden(node_id):
                self.records.override(event, payload)
                return [node_id]
            case events.NodeSteered(node_id):
                self.steering.put(event, payload)
                return [node_id]
            case events.CheckoutMoved(commit):
                self.log.note_checkout(event, payload)
                return self.slices.passes_affected_by(commit)
            case events.RulesAdopted():
                is_new = payload.digest != self.log.rules_digest()
                self.log.note_rules(event, payload)
                return self.graph.ids() if is_new else []
            case events.DateMoved():
                return self.graph.ids()
            case _:
                return self._project_side_work(event)

    def _project_side_work(self, event: Event) -> list[str]:
        """Apply an event about rejected rules, lab work or a handover."""
        match payload := event.payload:
            case events.RulesRejected():
                self.log.note_rejection(payload)
                return []
            case events.ProtocolRegistered(_, protocol):
                self.lab.register(event, payload)
                return [protocol.node_id]
            case events.RunAttested():
                self.lab.attest(event, payload)
                return []
            case events.EvidenceReviewed(node_id):
                self.lab.review(event, payload)
                return [node_id]
            case events.SourceAttached(node_id):
                self.lab.attach(event, payload)
                return [node_id]
            case events.CheckpointSaved():
                self.checkpoints.save(event, payload)
                return []
            case events.GoalDelegated():
                self.delegations.put(event, payload)
                return []
            case events.GoalReturned(goal_id):
                self.delegations.end(event, goal_id)
                return []
            case _:
                raise NotImplementedError(event.type)

    def _put(self, stated: list[tuple[Event, Node]], *, afresh: bool) -> list[str]:
        earlier = self.graph.nodes([node.id for _, node in stated])
        self.graph.put(stated, afresh=afresh)
        self.slices.place(stated)
        weighing = [old.id for old in earlier.values() if old.is_check or old.weighed_questions]
        latest = list({node.id: node for _, node in stated}.values())
        self.checks.put(latest, replaced=weighing)
        self.changes.put(latest, [old.id for old in earlier.values() if old.change or old.baseline])
        touched = []
        for _, node in stated:
            before = earlier.get(node.id)
            earlier[node.id] = node
            touched.append(node.id)
            touched += self._compared_with(node) if node.baseline else ()
            touched += self._compared_with(before) if before else ()
            if before and (before.exclusion_group != node.exclusion_group or before.is_check):
                touched += self._weighed_with(before)
            if before and before.is_goal and not node.is_goal:
                self.delegations.remove(node.id)
            if node.is_search or (before and before.is_search):
                self.graph.mark_search(node)
                touched += self._answers_and_children(
                    {*node.questions, *(before.questions if before else ())}
                )
                touched += self._trials_of(node, before)
            if flaky := node.flaky_questions + (before.flaky_questions if before else ()):
                touched += self._answers_and_children(flaky)
            # A goal sets its parents' bar, and an answer's question makes candidates of children.
            if before and (
                before.is_goal or node.is_goal or before.exclusion_group != node.exclusion_group
            ):
                touched += self._neighbours(node.id)
        return touched

    def _compared_with(self, node: Node) -> list[str]:
        """A goal's baseline and changes, or the other changes of a change's goal."""
        if node.baseline:
            return [node.baseline, *self.changes.of(node.id)]
        return self.changes.of(node.change.goal_id) if node.change else []

    def _weighed_with(self, node: Node) -> list[str]:
        """The goals that weigh a node's question, one of its rivals, and what it bears on."""
        goals = self.checks.weighed_goals().get(node.exclusion_group or "", [])
        return [*goals, *self.slices.any_answer_to(node.exclusion_group), *node.bears_on]

    def _answers_and_children(self, questions: Collection[str]) -> list[str]:
        """The answers to these questions, and what is built on them."""
        answers = [a.node_id for found in self.beliefs.answers(questions).values() for a in found]
        return answers + [edge.dst for edge in self.graph.edges_out_of(answers)]

    def _trials_of(self, *goals: Node | None) -> list[str]:
        """The trials that set one of these goals' ranges. They may have no member."""
        names = {name for goal in goals if goal for name in goal.ranges or ()}
        trials = self.graph.trials() if names else []
        return [trial.id for trial in trials if not names.isdisjoint(trial.param_config or ())]

    def _neighbours(self, node_id: str) -> list[str]:
        parents = [edge.src for edge in self.graph.edges_into([node_id])]
        return parents + [edge.dst for edge in self.graph.edges_out_of([node_id])]

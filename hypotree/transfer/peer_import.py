"""Imports a store of the peer, the unrelated package that is also called hypotree.

What was declared, measured and set by hand becomes a log. Our rules then draw the conclusions.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hypotree.engine.adoption import adoption_of
from hypotree.model import times
from hypotree.model.events import (
    EdgeAdded,
    Event,
    EvidenceRecorded,
    NodeDeclared,
    Payload,
    StatusOverridden,
)
from hypotree.model.nodes import EdgeType, Status
from hypotree.store import peer
from hypotree.store.peer import PeerStore, StatusChange
from hypotree.store.store import Store
from hypotree.tools.context import RequestContext
from hypotree.transfer.admission import ImportedEvent
from hypotree.transfer.log_import import staged

_AUTHOR = "import"
# The peer marks no status as manual. The reasons that it gives by itself begin with these.
_INFERRED = (
    "ancestor invalidated",
    "conclusive evidence below verify bar",
    "confirmed by successful substitution",
    "deduced by elimination:",
    "evidence triggered invalidation",
    "excluded by confirmed sibling:",
    "exclusion retracted:",
    "identified as the sole remaining cause",
    "max infra retries exceeded",
    "posterior converged",
    "refinement child verified",
    "released from conflict review",
    "reopened: '",
    "ruled out by sub-par substitution",
    "under conflict review",
    "upstream invalidation",
)
_ROUTINE = {(Status.UNTESTED, "created"), (Status.IN_PROGRESS, "dispatched")}


@dataclass(frozen=True)
class Disagreement:
    node_id: str
    theirs: Status
    their_reason: str
    ours: Status
    our_reason: str


@dataclass(frozen=True)
class Moved:
    nodes: int
    edges: int
    results: int
    overrides: list[StatusOverridden]
    disagreements: list[Disagreement]


class _TimedEvent(NamedTuple):
    time: str
    subject: str
    payload: Payload


def move_in(context: RequestContext, path: Path) -> Moved:
    theirs = peer.read(path)
    history = _PeerHistory(theirs)
    # An override holds only until newer evidence, so each step keeps its own time.
    steps = sorted(history.steps(), key=lambda step: step.time)
    start = steps[0].time if steps else times.now()
    rules = _TimedEvent(start, "the rules", adoption_of(context.workspace.shipped_rules))
    with staged(context, _entries([rules, *steps], path)) as ours:
        context.warnings += history.omissions
        return Moved(
            nodes=ours.graph.count(),
            edges=sum(isinstance(step.payload, EdgeAdded) for step in steps),
            results=ours.records.last_id(),
            overrides=[s.payload for s in steps if isinstance(s.payload, StatusOverridden)],
            disagreements=_disagreements(theirs, ours),
        )


class _PeerHistory:
    """The peer's rows as events. What has no meaning here is left out, and noted in `omissions`."""

    def __init__(self, theirs: PeerStore) -> None:
        self._theirs = theirs
        self._made = {node.id: time for node, time in theirs.nodes}
        self._goals = {node.id for node, _ in theirs.nodes if node.is_goal}
        self.omissions: list[str] = []

    def steps(self) -> list[_TimedEvent]:
        return [*self._nodes(), *self._edges(), *self._results(), *self._overrides()]

    def _nodes(self) -> Iterator[_TimedEvent]:
        for node, time in self._theirs.nodes:
            question = node.exclusion_group
            if node.is_goal and question:
                self._omit(f"the exclusion_group of {node.id!r}", "a goal cannot be an answer")
                question = None
            declared = NodeDeclared(replace(node, exclusion_group=question))
            yield _TimedEvent(time, f"the node {node.id!r}", declared)

    def _edges(self) -> Iterator[_TimedEvent]:
        for edge, time in self._theirs.edges:
            subject = f"the edge from {edge.src!r} to {edge.dst!r}"
            if edge.src in self._goals and edge.type is EdgeType.DEPENDENCY:
                self._omit(subject, "nothing can depend on a goal")
            else:
                yield from self._after_its_nodes(
                    [edge.src, edge.dst], _TimedEvent(time, subject, EdgeAdded(edge))
                )

    def _results(self) -> Iterator[_TimedEvent]:
        for evidence in self._theirs.evidence:
            subject = f"result {evidence.id} on {evidence.node_id!r}"
            if evidence.node_id in self._goals:
                self._omit(subject, "a goal takes no evidence")
            else:
                step = _TimedEvent(evidence.observed_at, subject, EvidenceRecorded(evidence))
                yield from self._after_its_nodes([evidence.node_id], step)

    def _overrides(self) -> Iterator[_TimedEvent]:
        result_times = {evidence.observed_at for evidence in self._theirs.evidence}
        for change in self._theirs.changes:
            # What follows from a result mostly bears its very time, whatever the reason says.
            if change.time not in result_times and not _was_inferred(change):
                override = StatusOverridden(change.node_id, change.status, change.reason)
                step = _TimedEvent(change.time, f"a status of {change.node_id!r}", override)
                yield from self._after_its_nodes([change.node_id], step)

    def _after_its_nodes(self, node_ids: list[str], step: _TimedEvent) -> Iterator[_TimedEvent]:
        """Delay an event until its nodes exist, as an overwritten node is newer than its edges."""
        if all(node_id in self._made for node_id in node_ids):
            yield step._replace(time=max(step.time, *(self._made[i] for i in node_ids)))
        else:
            self._omit(step.subject, "its node is gone")

    def _omit(self, subject: str, cause: str) -> None:
        self.omissions.append(f"Left out {subject}, as {cause}.")


def _was_inferred(change: StatusChange) -> bool:
    return change.reason.startswith(_INFERRED) or (change.status, change.reason) in _ROUTINE


def _entries(steps: list[_TimedEvent], path: Path) -> Iterator[ImportedEvent]:
    """Number the events and the results afresh. A run of nodes and edges is one batch."""
    result_numbers = count(1)
    batch, was_structural = 0, False
    for seq, step in enumerate(steps, 1):
        payload = step.payload
        is_structural = isinstance(payload, NodeDeclared | EdgeAdded)
        batch = batch if is_structural and was_structural else seq
        was_structural = is_structural
        if isinstance(payload, EvidenceRecorded):
            payload = EvidenceRecorded(replace(payload.evidence, id=next(result_numbers)))
        yield ImportedEvent(
            f"{path}, {step.subject}", Event(seq, batch, step.time, _AUTHOR, payload)
        )


def _disagreements(theirs: PeerStore, ours: Store) -> list[Disagreement]:
    reasons = {change.node_id: change.reason for change in theirs.changes}
    return [
        Disagreement(i, theirs.statuses[i], reasons.get(i, ""), belief.status, belief.reason)
        for i, belief in ours.beliefs.of(ours.graph.ids()).items()
        if belief.status is not theirs.statuses[i]
    ]

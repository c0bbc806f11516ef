"""Replays events from outside, and refuses any that our own commands could not have logged."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from hypotree.asp.sandbox import RuleFailure
from hypotree.commands import editing
from hypotree.engine.replay import replay_at_once
from hypotree.model import events
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.events import Event
from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.nodes import Edge, EdgeType, Node
from hypotree.model.text import quoted
from hypotree.store.store import Store
from hypotree.transfer.lab_checks import check_lab_work
from hypotree.transfer.rule_checks import check_rules
from hypotree.transfer.value_checks import check_values


class ImportedEvent(NamedTuple):
    """`place` tells a person where to find the event in their file."""

    place: str
    event: Event


def admit(entries: Iterable[ImportedEvent], into: Store) -> None:
    for _, grouped in groupby(entries, key=lambda entry: entry.event.batch):
        batch = list(grouped)
        try:
            replay_at_once(_checked(batch, into), into)
        except RuleFailure as failure:
            raise Refusal(f"{batch[-1].place}: {failure}") from None


def _checked(batch: Sequence[ImportedEvent], store: Store) -> Iterator[Event]:
    """Each event is judged by the store as the one before it left it."""
    for place, event in batch:
        with refusals_at(place):
            check_values(event)
            _check_position(event, batch[0].event.seq, store)
            _check_payload(event.payload, store)
            check_lab_work(event, store)
        yield event
    # A command may pass through a wrong shape on its way to the right one.
    _check_goals_come_last(batch, store)
    _check_acyclic(batch, store)
    _check_runs_have_nodes(batch, store)


def _check_position(event: Event, batch: int, store: Store) -> None:
    last_seq, last_time = store.log.end()
    if event.seq != last_seq + 1:
        raise Refusal(f"seq should be {last_seq + 1}. A line is missing, repeated or out of order.")
    if event.batch != batch:
        raise Refusal("batch is neither this event's seq nor the batch of the event before.")
    if event.recorded_at < last_time:
        raise Refusal("recorded_at is earlier than that of the event before.")


def _check_payload(payload: events.Payload, store: Store) -> None:
    match payload:
        case events.NodeDeclared(node):
            editing.check_node(node)
        case events.NodeAmended(node):
            _known(node.id, store)
            editing.check_node(node)
        case (
            events.NodeArchived(node_id)
            | events.StatusOverridden(node_id)
            | events.NodeSteered(node_id)
        ):
            _known(node_id, store)
        case events.EdgeAdded(edge) | events.EdgeRemoved(edge):
            _check_edge(edge, store, is_new=isinstance(payload, events.EdgeAdded))
        case events.EvidenceRecorded(evidence):
            _check_evidence(evidence, store)
        case events.EvidenceRetracted(number):
            if number > store.records.last_id() or store.records.get(number).retraction is not None:
                raise Refusal(f"There is no result {number} to retract.")
        case events.RulesAdopted():
            check_rules(payload)
        case events.RulesRejected(problems=()):
            raise Refusal("problems is empty.")


def _known(node_id: str, store: Store) -> Node:
    if node := store.graph.find(node_id):
        return node
    raise Refusal(f"There is no node {node_id!r} at this point.")


def _check_edge(edge: Edge, store: Store, *, is_new: bool) -> None:
    _known(edge.src, store)
    _known(edge.dst, store)
    if store.graph.has_edge(edge) == is_new:
        state = "is there already" if is_new else "is not there"
        raise Refusal(f"The edge from {edge.src!r} to {edge.dst!r} {state}.")


def _check_evidence(evidence: Evidence, store: Store) -> None:
    if _known(evidence.node_id, store).is_goal:
        raise Refusal(f"{evidence.node_id!r} is a goal, and a goal takes no evidence.")
    if evidence.id != (expected := store.records.last_id() + 1):
        raise Refusal(f"The id of this result should be {expected}.")
    is_measured = evidence.samples or (evidence.success, evidence.value) != (None, None)
    if evidence.kind is EvidenceKind.LOGICAL and not is_measured:
        raise Refusal("This result has no success, value or samples.")


def _check_runs_have_nodes(batch: Sequence[ImportedEvent], store: Store) -> None:
    """A combination is declared after the run that first tested it."""
    for place, event in batch:
        if isinstance(event.payload, events.RunAttested):
            with refusals_at(place):
                _known(event.payload.attestation.node_id, store)


def _check_goals_come_last(batch: Sequence[ImportedEvent], store: Store) -> None:
    places = {}
    for place, event in batch:
        match event.payload:
            case events.NodeDeclared(node) | events.NodeAmended(node) if node.is_goal:
                places[node.id] = place
            case events.EdgeAdded(Edge(parent_id, _, EdgeType.DEPENDENCY)):
                places[parent_id] = place
    for node in store.graph.nodes(places).values():
        if node.is_goal:
            with refusals_at(places[node.id]):
                editing.check_children(store, [node])


def _check_acyclic(batch: Sequence[ImportedEvent], store: Store) -> None:
    added = {
        (event.payload.edge.src, event.payload.edge.dst): place
        for place, event in batch
        if isinstance(event.payload, events.EdgeAdded)
    }
    if cycle := editing.find_cycle(store, {child for _, child in added}):
        links = set(pairwise(cycle))
        place = next(added[link] for link in reversed(added) if link in links)
        raise Refusal(f"{place}: This edge closes a cycle through {quoted(cycle[1:])}.")

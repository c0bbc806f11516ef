"""Checks the events of an imported log, and replays them into a store.

An event is refused unless our own commands could have logged it: its fields must be within the
limits that their types declare, and it must fit the events before it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from pydantic import ValidationError

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet, builtin_rules, is_readout
from hypotree.asp.sandbox import RuleFailure
from hypotree.asp.vetting import vet
from hypotree.commands import delegating, editing, handover, lab, recording
from hypotree.engine.adoption import rules_of
from hypotree.engine.replay import replay_at_once
from hypotree.model import codec, events, limits
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.events import Event, RulesAdopted
from hypotree.model.evidence import Evidence, EvidenceKind, LoggedEvidence
from hypotree.model.nodes import Edge, EdgeType, Node
from hypotree.model.rule_problems import RuleProblem
from hypotree.model.text import quoted
from hypotree.project.config import CONFIG_NAME
from hypotree.project.rule_files import LARGEST_RULE_FILE
from hypotree.store.store import Store
from hypotree.tools.base import describe_problems

_RELEASE = re.compile(r"[0-9A-Za-z.+-]{1,40}")
_FILE_NAME = re.compile(r"(readout/|\./)?[^/]{1,255}")


class ImportedEvent(NamedTuple):
    """An event from outside. `place` tells a person where to find it in their file."""

    place: str
    event: Event


def admit(entries: Iterable[ImportedEvent], into: Store) -> None:
    """Replay the entries into a store, and refuse the first wrong one by its place."""
    for _, grouped in groupby(entries, key=lambda entry: entry.event.batch):
        batch = list(grouped)
        try:
            replay_at_once(_checked(batch, into), into)
        except RuleFailure as failure:
            raise Refusal(f"{batch[-1].place}: {failure}") from None


def _checked(batch: Sequence[ImportedEvent], store: Store) -> Iterator[Event]:
    """Yield each event once it is checked against the store as the one before it left it."""
    for place, event in batch:
        with refusals_at(place):
            _check_values(event)
            _check_position(event, batch[0].event.seq, store)
            _check_payload(event.payload, store)
            _check_lab_work(event.payload, event.author, store)
        yield event
    # A command may pass through a wrong shape on its way to the right one.
    _check_goals_come_last(batch, store)
    _check_acyclic(batch, store)
    _check_runs_have_nodes(batch, store)


@dataclass
class _Stamped:
    recorded_at: limits.Timestamp


def _check_values(event: Event) -> None:
    for name, value in _plain_values("event", event):
        try:
            limits.check_storable(value)
        except ValueError as error:
            raise Refusal(f"{name}: {error}.") from None
    try:
        codec.check_limits(event.payload)
        codec.check_limits(_Stamped(event.recorded_at))
    except ValidationError as error:
        raise Refusal(describe_problems(error)) from None


def _plain_values(name: str, value: object) -> Iterator[tuple[str, object]]:
    """Each value inside nested dataclasses, with the name of its field."""
    if is_dataclass(value):
        for field in fields(value):
            yield from _plain_values(field.name, getattr(value, field.name))
    elif isinstance(value, tuple):
        for item in value:
            yield from _plain_values(name, item)
    else:
        yield name, value


def _check_position(event: Event, batch: int, store: Store) -> None:
    last_seq, last_time = store.log.end()
    if event.seq != last_seq + 1:
        raise Refusal(f"seq should be {last_seq + 1}. A line is missing, repeated or out of order.")
    if event.batch != batch:
        raise Refusal("batch is neither this event's seq nor the batch of the event before.")
    if event.recorded_at < last_time:
        raise Refusal("recorded_at is earlier than that of the event before.")


def _check_payload(payload: events.Payload, store: Store) -> None:
    """Check an event about a node, an edge, a result or the rules."""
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
        case events.ValuesNamed(ids):
            if not all(store.records.get(number).evidence.is_unnamed for number in ids):
                raise Refusal("Only a value that has no name can be named.")
        case RulesAdopted():
            _check_rules(payload)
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
    if not (node := recording.testable(_known(evidence.node_id, store))).clue:
        recording.with_outcome(node, evidence)
    if evidence.id != (expected := store.records.last_id() + 1):
        raise Refusal(f"The id of this result should be {expected}.")
    if evidence.failures > evidence.runs:
        raise Refusal("This result has more failures than runs.")
    is_measured = evidence.raw_values or evidence.success is not None or evidence.metrics
    if evidence.kind is EvidenceKind.LOGICAL and not (is_measured or evidence.outcome):
        raise Refusal("This result has no success, value or samples.")
    if evidence.protocol_id:
        registered = store.lab.registrations([evidence.node_id])[evidence.node_id]
        if all(each.id != evidence.protocol_id for each in registered):
            raise Refusal(f"{evidence.node_id!r} has no protocol {evidence.protocol_id!r}.")


def _check_lab_work(payload: events.Payload, author: str, store: Store) -> None:
    """Check an event about a protocol, a run, a review, a source, a checkpoint or a sub-goal."""
    match payload:
        case events.ProtocolRegistered(protocol_id, protocol):
            _check_digest("protocol_id", protocol_id, protocol)
            lab.check_protocol(store, protocol)
        case events.RunAttested(attestation_id, run):
            _check_digest("attestation_id", attestation_id, run)
            if not run.executions:
                raise Refusal("executions is empty.")
            if store.lab.has_run(attestation_id):
                raise Refusal(f"The run {attestation_id} is there already.")
        case events.EvidenceReviewed(node_id, evidence_id):
            lab.check_independent(store, _result_on(node_id, evidence_id, store), author)
        case events.SourceAttached(node_id, evidence_id):
            _result_on(node_id, evidence_id, store)
        case events.CheckpointSaved():
            _check_checkpoint(payload, author, store)
        case events.GoalDelegated():
            delegating.check_fits(store, payload)
        case events.GoalReturned(goal_id):
            if not ((held := store.delegations.tree().sub_goals.get(goal_id)) and held.is_open):
                raise Refusal(f"The goal {goal_id!r} is not handed out at this point.")


def _check_checkpoint(saved: events.CheckpointSaved, author: str, store: Store) -> None:
    handover.check_checkpoint(store, saved.checkpoint)
    if saved.checkpoint_id != saved.checkpoint.id_by(author):
        raise Refusal("checkpoint_id is not the hash of its content and its author.")
    if store.checkpoints.has(saved.checkpoint_id):
        raise Refusal(f"The checkpoint {saved.checkpoint_id} is there already.")


def _check_digest(name: str, given: str, content: object) -> None:
    if given != codec.digest(content):
        raise Refusal(f"{name} is not the hash of its content. One of them was altered.")


def _result_on(node_id: str, evidence_id: int, store: Store) -> LoggedEvidence:
    logged = lab.live_result(store, evidence_id)
    if logged.evidence.node_id != node_id:
        raise Refusal(f"Result {evidence_id} is not on {node_id!r}.")
    return logged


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


def _check_runs_have_nodes(batch: Sequence[ImportedEvent], store: Store) -> None:
    """Look for each run's node only now, as a combination is declared after its first run."""
    for place, event in batch:
        if isinstance(event.payload, events.RunAttested):
            with refusals_at(place):
                _known(event.payload.attestation.node_id, store)


def matches_its_digest(adopted: RulesAdopted) -> bool:
    return rules_of(adopted).digest == adopted.digest


def _check_rules(adopted: RulesAdopted) -> None:
    """Check imported rule text, including the files that claim to be built-in."""
    # Rule sets are cached by digest, so a false one would pass other rules off as checked.
    if not matches_its_digest(adopted):
        raise Refusal("These rules do not match their digest. They were edited or damaged.")
    if not _RELEASE.fullmatch(adopted.release):
        raise Refusal("release is not a version number.")
    for name, text in [*adopted.builtin.items(), *adopted.project.items()]:
        if not _FILE_NAME.fullmatch(name) or len(text) > LARGEST_RULE_FILE:
            raise Refusal(f"The rule file {name[:80]!r} is too large, or wrongly named.")
    _check_rule_budget(adopted)
    problems = []
    if adopted.builtin != builtin_rules().builtin:
        problems += sandbox.always_limited(_builtin_errors, adopted.builtin)
    if adopted.project and not problems:
        problems += vet(rules_of(adopted)).errors
    if problems:
        raise Refusal(f"These rules are refused. {problems[0]}")


def _check_rule_budget(adopted: RulesAdopted) -> None:
    """Refuse rules that were given more time or memory than the user allows here."""
    own = sandbox.current_limits()
    if adopted.project and (adopted.seconds > own.seconds or adopted.megabytes > own.megabytes):
        raise Refusal(
            "These rules ask for higher limits than this project gives. If you trust them, set "
            f"rule_seconds: {max(adopted.seconds, own.seconds):g} and "
            f"rule_megabytes: {max(adopted.megabytes, own.megabytes)} in {CONFIG_NAME}."
        )


def _builtin_errors(files: Mapping[str, str]) -> list[RuleProblem]:
    """Errors of form in another release's built-in rules, whose predicates may not be ours."""
    from hypotree.asp.checking.forms import form_errors
    from hypotree.asp.checking.project import CheckedRules, RuleFile
    from hypotree.asp.checking.screening import screen
    from hypotree.asp.checking.syntax import syntax_errors

    for name, text in files.items():
        if is_readout(name):  # Only these may show atoms.
            errors = screen(name, text.replace("#show", "     "))
        else:
            errors = screen(name, text) or syntax_errors(RuleFile(name, text))
        if errors:
            return errors
    return list(form_errors(CheckedRules(RuleSet({}, RuleSet(files).ejectable))))

"""Commands that record results.

A result on several hypotheses at once goes on a node for their combination, made on demand.
"""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from hypotree.commands.lab import caveats
from hypotree.commands.leasing import check_claim, use_claim
from hypotree.commands.ownership import check_may_amend, check_may_supersede
from hypotree.commands.transaction import Transaction
from hypotree.engine.inputs import Surroundings, searches_for
from hypotree.engine.verdict_facts import Measured
from hypotree.model.callers import GitContext
from hypotree.model.checks import outcome_named
from hypotree.model.errors import Refusal
from hypotree.model.events import (
    EdgeAdded,
    EvidenceRecorded,
    NodeAmended,
    NodeDeclared,
)
from hypotree.model.evidence import Evidence, EvidenceKind, LiveRecord, LoggedEvidence, time_of
from hypotree.model.nodes import Edge, EdgeType, Node
from hypotree.model.ranges import Values
from hypotree.model.text import quoted
from hypotree.store.store import Store

_LONGEST_READABLE_ID = 80


@dataclass(frozen=True)
class ReportedResult:
    """A result as it arrives. Its evidence has no id yet, and perhaps no node or time."""

    evidence: Evidence
    parent_ids: Sequence[str] = ()
    claim_id: str | None = None
    is_clue: bool = False
    values: Values | None = None
    """Those of a search's ranges, which make it a trial."""
    change: tuple[Node, Edge | None] | None = None
    """Its node as a change to a baseline, and if that is new, the edge from what it builds on."""
    among: Sequence[str] | None = None
    """The only nodes that may be its combination, if the caller has looked many up at once."""


@dataclass(frozen=True)
class Recorded:
    """Where a result went. It is `resent` if its request_id had been recorded before."""

    node_id: str
    evidence_id: int
    resent: bool = False
    has_score: bool = False


def record(transaction: Transaction, report: ReportedResult, git: GitContext) -> Recorded:
    """Log a result. Every check comes before the first write, so a batch survives a refusal."""
    store, evidence = transaction.store, report.evidence
    node, members = _subject(store, report)
    evidence = evidence if report.is_clue else with_outcome(node, evidence)
    if earlier := _sent_before(transaction, node.id, evidence.request_id):
        return _resent(earlier.evidence, evidence)
    check_may_supersede(transaction, node.id, evidence)
    check_provenance(store, node.id, evidence)
    check_assumptions(store, node.id, evidence.assumes)
    evidence = _with_metric_name(store, node, members, evidence)
    if evidence.observed_at > transaction.time:
        transaction.warnings.append("observed_at lies in the future, so the present time was used.")
    lease = check_claim(transaction, report.claim_id, node.id) if report.claim_id else None

    if report.change and (edge := report.change[1]):
        _write_change(transaction, node, edge)
    if members or (report.values and not store.graph.find(node.id)):
        compose(transaction, node, members)
        _warn_of_rivals(transaction, members)
    evidence = replace(
        evidence,
        id=store.records.last_id() + 1,
        node_id=node.id,
        observed_at=min(evidence.observed_at or transaction.time, transaction.time),
        git_commit=git.commit,
        git_changes=git.changes,
        git_branch=evidence.git_branch or git.branch,
    )
    transaction.append(EvidenceRecorded(evidence))
    use_claim(transaction, node.id, lease)
    warn_of_provenance(transaction, evidence)
    if report.evidence.observed_at:
        _warn_if_outdated(transaction, evidence)
    return Recorded(node.id, evidence.id, has_score=bool(evidence.successes))


def _subject(store: Store, report: ReportedResult) -> tuple[Node, list[str]]:
    if report.change:
        return report.change[0], []
    if report.parent_ids or report.values:
        return combination_of(store, report.parent_ids, report.values, report.among)
    return testable(store.graph.node(report.evidence.node_id)), []


def _write_change(transaction: Transaction, node: Node, edge: Edge) -> None:
    graph = transaction.store.graph
    if before := graph.find(node.id):
        check_may_amend(transaction, before, node)
    transaction.append(
        NodeAmended(node, "it was measured as a change") if before else NodeDeclared(node)
    )
    if not graph.has_edge(edge):
        transaction.append(EdgeAdded(edge))


def with_outcome(node: Node, evidence: Evidence) -> Evidence:
    """A check takes one of its outcomes, spelt as it spells it. No other node takes one."""
    if not node.is_check:
        if evidence.outcome:
            raise Refusal(f"{node.id!r} is not a check, so it has no outcome. Give its success.")
        return evidence
    if node.clue:
        raise Refusal(f"{node.id!r} is a clue, which has one result. Observe another instead.")
    if evidence.kind is EvidenceKind.INFRA:
        return evidence
    if not evidence.outcome or evidence.success is not None or evidence.raw_values:
        raise Refusal(
            f"{node.id!r} is a check, so give its outcome, and no success or value: one of "
            f"{quoted(node.outcomes, limit=20)}."
        )
    return replace(evidence, outcome=outcome_named(evidence.outcome, node.outcomes))


def check_assumptions(store: Store, node_id: str | None, assumed: Sequence[str]) -> None:
    """Assumptions go one level deep, so that whether a result counts never depends on itself."""
    if not assumed:
        return
    for assumption in assumed:
        node = store.graph.node(assumption)
        if node.is_goal or node.is_check or assumption == node_id:
            raise Refusal(
                f"This result cannot assume {assumption!r}. Name another "
                "hypothesis, such as one that says that the instrument is sound."
            )
    for assumption, record in store.records.live(assumed).items():
        if any(isinstance(entry, LoggedEvidence) and entry.evidence.assumes for entry in record):
            raise Refusal(
                f"The results on {assumption!r} assume something themselves, and assumptions go "
                "only one level deep. Assume that directly instead."
            )
    if reliant := [
        str(a.args[0]) for a in store.beliefs.findings("relies_on") if a.args[1] == node_id
    ]:
        raise Refusal(
            f"Results on {quoted(reliant)} assume {node_id!r}, and assumptions go only one "
            "level deep. Record this one without assumes."
        )


def _with_metric_name(
    store: Store, node: Node, new_members: Sequence[str], evidence: Evidence
) -> Evidence:
    """Name the metric that a raw value measured, and refuse a result that measured nothing."""
    is_scored = evidence.success is not None or evidence.kind is EvidenceKind.INFRA
    if evidence.outcome or evidence.metric_name or (is_scored and not evidence.raw_values):
        return evidence
    judged = _as_judged(store, node, new_members)
    names = judged.metric_names
    if not evidence.raw_values:
        if evidence.protocol_id or any(map(evidence.metric, names + judged.constrained_names)):
            return evidence
        wanted = f", or {quoted(names)} in metrics" if names else ""
        raise Refusal(
            f"success is missing: give it, a value or samples{wanted}. If the test could not run, "
            "send evidence_kind 'infra'."
        )
    if len(names) > 1 and not all(map(evidence.metric, names)):
        raise Refusal(
            f"Goals judge {node.id!r} by {quoted(names)}, so a bare value is ambiguous. "
            f"Leave it out, and give what you measured in metrics, such as {{{names[0]!r}: 1.5}}."
        )
    return replace(evidence, metric_name="" if names[1:] else names[0]) if names else evidence


def _as_judged(store: Store, node: Node, new_members: Sequence[str]) -> Measured:
    if not new_members and (not node.trial or store.graph.find(node.id)):
        return Surroundings(store, [node.id]).measured(node)
    questions = store.beliefs.questions_of(new_members)
    searches = list(store.graph.nodes(store.graph.search_goals()).values())
    return Measured(node, LiveRecord(), (), searches_for(node, questions, searches))


def _warn_of_rivals(transaction: Transaction, member_ids: Sequence[str]) -> None:
    answer_to: dict[str, str] = {}
    for member in transaction.store.beliefs.of(member_ids).values():
        question = member.question
        if question and (rival := answer_to.setdefault(question, member.node_id)) != member.node_id:
            transaction.warnings.append(
                f"{quoted([rival, member.node_id])} both answer {question!r}. If they were not "
                "tested together, retract this result."
            )


def _warn_if_outdated(transaction: Transaction, evidence: Evidence) -> None:
    record = transaction.store.records.live([evidence.node_id])[evidence.node_id]
    if max(map(time_of, record)) > evidence.observed_at:
        transaction.warnings.append(
            f"By its observed_at, result {evidence.id} is older than the latest result or "
            f"override on {evidence.node_id!r}, so it does not replace that."
        )


def _sent_before(
    transaction: Transaction, node_id: str, request_id: str | None
) -> LoggedEvidence | None:
    """The result that was already recorded under this request_id, if any.

    Two remote agents may pick the same id, so theirs count only with the same author. A local
    client may have been renamed since it first sent the result.
    """
    caller = transaction.caller
    sent = transaction.store.records.sent_as(node_id, request_id) if request_id else ()
    return next((s for s in sent if s.author == caller.author or not caller.is_remote), None)


def _resent(earlier: Evidence, evidence: Evidence) -> Recorded:
    outcome = attrgetter(
        "kind", "success", "value", "samples", "runs", "failures", "depth", "outcome"
    )
    is_in_metrics = evidence.success is None and not evidence.raw_values
    differs = is_in_metrics and earlier.metrics != evidence.metrics
    if differs or outcome(earlier) != outcome(evidence):
        raise Refusal(
            f"request_id {evidence.request_id!r} was used for result {earlier.id}, which differs "
            "from this one. Give each experiment its own request_id."
        )
    return Recorded(earlier.node_id, earlier.id, resent=True)


def compose(transaction: Transaction, node: Node, member_ids: Sequence[str]) -> None:
    transaction.append(
        NodeDeclared(node), *(EdgeAdded(Edge(member, node.id)) for member in member_ids)
    )


def combination_of(
    store: Store,
    member_ids: Sequence[str],
    values: Values | None = None,
    among: Sequence[str] | None = None,
) -> tuple[Node, list[str]]:
    """The combination of these nodes and values, and its members if it is yet to be made.

    It is looked for `among` some nodes, or else in the whole graph.
    """
    known = store.graph.nodes(member_ids)
    members = [testable(known.get(i) or store.graph.node(i)) for i in dict.fromkeys(member_ids)]
    if values:
        return _trial_of(store, members, values, among)
    if len(members) == 1:
        return members[0], []
    if checks := [member.id for member in members if member.is_check]:
        raise Refusal(f"{quoted(checks)} is a check, and no part of a combination. Leave it out.")
    ids = [member.id for member in members]
    candidates = (
        store.graph.depending_on_exactly(ids) if among is None else _made_of(store, ids, among)
    )
    # One that was made earlier in this batch has no findings yet.
    found = set(store.beliefs.marked("combination", candidates))
    for node in store.graph.nodes(candidates).values():
        is_composed = node.composed and not (node.own_claim or node.trial)
        if not node.is_goal and (node.id in found or is_composed):
            return node, []
    statement = " + ".join(member.title or member.id for member in members)
    return Node(_combination_id(store, ids), statement[:10_000], composed=True), ids


def _trial_of(
    store: Store, members: Sequence[Node], values: Values, among: Sequence[str] | None
) -> tuple[Node, list[str]]:
    ids, settings = [member.id for member in members], [f"{k}={v}" for k, v in values.items()]
    candidates = store.graph.trials(values) if among is None else store.graph.nodes(among).values()
    alike = {node.id: node for node in candidates if node.trial and node.param_config == values}
    if made := _made_of(store, ids, alike):
        return alike[made[0]], []
    statement = " + ".join([*(member.title or member.id for member in members), *settings])
    node_id = _combination_id(store, ids + settings)
    return Node(node_id, statement[:10_000], param_config=values, composed=True, trial=True), ids


def _made_of(store: Store, member_ids: Sequence[str], among: Collection[str]) -> list[str]:
    held = store.graph.parents(among, EdgeType.DEPENDENCY) if among else {}
    return [node_id for node_id, members in held.items() if {*members} == {*member_ids}]


def testable(node: Node) -> Node:
    if node.is_goal:
        raise Refusal(
            f"{node.id!r} is a goal, and a goal takes no evidence. Record against the "
            "hypothesis that was tested; the goal follows from its parents."
        )
    return node


def _combination_id(store: Store, member_ids: Sequence[str]) -> str:
    name = "+".join(sorted(member_ids))
    while len(name) > _LONGEST_READABLE_ID or store.graph.find(name):
        name = f"combination-{hashlib.sha256(name.encode()).hexdigest()[:10]}"
    return name


def check_provenance(store: Store, node_id: str, evidence: Evidence) -> None:
    if evidence.protocol_id:
        _check_protocol(store, node_id, evidence)
    if evidence.attestation_id:
        _check_run_counts_once(store, node_id, evidence.attestation_id)


def warn_of_provenance(transaction: Transaction, evidence: Evidence) -> None:
    if evidence.protocol_id or evidence.attestation_id:
        store = transaction.store
        provenance = store.lab.provenances([store.records.get(evidence.id)])[evidence.id]
        transaction.warnings += (
            f"Result {evidence.id}: {c}." for c in caveats(evidence, provenance)
        )


def _check_protocol(store: Store, node_id: str, evidence: Evidence) -> None:
    registered = {each.id: each.protocol for each in store.lab.registrations([node_id])[node_id]}
    current = store.lab.current_protocol(node_id)
    if not current or evidence.protocol_id not in registered:
        advice = f"Its protocol is {current.id}." if current else "Register one first."
        raise Refusal(f"{node_id!r} has no protocol {evidence.protocol_id!r}. {advice}")
    metric = registered[evidence.protocol_id].metric
    if evidence.kind is EvidenceKind.LOGICAL and not evidence.values(metric):
        raise Refusal(
            f"Protocol {evidence.protocol_id} judges {metric!r}. Give it as value or samples."
        )


def _check_run_counts_once(store: Store, node_id: str, attestation_id: str) -> None:
    citing = [
        entry
        for entry in store.records.live([node_id]).get(node_id, ())
        if isinstance(entry, LoggedEvidence) and entry.evidence.attestation_id == attestation_id
    ]
    for evidence_id, provenance in store.lab.provenances(citing).items():
        if provenance.attested_run:
            raise Refusal(
                f"The run {attestation_id} is already recorded, as result {evidence_id}, and "
                "counts once. To record it otherwise, retract that result first."
            )

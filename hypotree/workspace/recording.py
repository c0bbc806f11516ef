"""Commands that record and retract results."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hypotree.logic.facts import LARGEST_INTEGER
from hypotree.model.errors import Refusal
from hypotree.model.events import (
    CheckoutMoved,
    EdgeAdded,
    EvidenceRecorded,
    EvidenceRetracted,
    NodeDeclared,
)
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Edge, Node
from hypotree.model.prose import some
from hypotree.store.store import Store
from hypotree.workspace.command import Command
from hypotree.workspace.git import Repository
from hypotree.workspace.leasing import check_claim, use_claim

_LONGEST_READABLE_ID = 80


@dataclass(frozen=True)
class GitContext:
    folder: str | None = None
    commit: str | None = None
    branch: str | None = None
    changes: str | None = None

    @classmethod
    def of(cls, repository: Repository | None) -> "GitContext":
        if repository is None:
            return cls()
        head = repository.head()
        return cls(str(repository.root), head.commit, head.branch, repository.changes_digest())


@dataclass(frozen=True)
class Report:
    """A result as it arrives. Its evidence has no id yet, and perhaps no node or time."""

    evidence: Evidence
    parent_ids: Sequence[str] = ()
    claim_id: str | None = None


@dataclass(frozen=True)
class Recorded:
    node_id: str
    evidence_id: int
    resent: bool = False


def record(command: Command, report: Report, git: GitContext) -> Recorded:
    """All checks come before the first write, so that a refusal leaves a batch usable."""
    store, evidence = command.store, report.evidence
    node, members = _subject(store, report)
    if evidence.request_id and (earlier := store.records.sent_as(node.id, evidence.request_id)):
        return _resent(earlier.evidence, evidence)
    if evidence.observed_at > command.time:
        command.warnings.append("observed_at lies in the future, so the present time was used.")
    lease = check_claim(store, report.claim_id, node.id) if report.claim_id else None

    if members:
        command.append(NodeDeclared(node))
        for member in members:
            command.append(EdgeAdded(Edge(member, node.id)))
    # A result is never stale at birth, even if another worktree moved last.
    if git.folder and git.commit and git.commit != store.log.checkout():
        command.append(CheckoutMoved(git.folder, git.commit))
    evidence = replace(
        evidence,
        id=store.records.last_id() + 1,
        node_id=node.id,
        observed_at=min(evidence.observed_at or command.time, command.time),
        git_commit=git.commit,
        git_changes=git.changes,
        git_branch=evidence.git_branch or git.branch,
    )
    command.append(EvidenceRecorded(evidence))
    use_claim(command, node.id, lease)
    _warn_of_clamping(command, evidence)
    return Recorded(node.id, evidence.id)


def retract(
    command: Command, evidence_ids: Sequence[int], reason: str, move_to: str | None
) -> None:
    store = command.store
    destination = _testable(store.graph.node(move_to)) if move_to else None
    for evidence_id in sorted(set(evidence_ids)):
        logged = store.records.get(evidence_id)
        if logged.retraction is not None:
            raise Refusal(f"Result {evidence_id} is already retracted. Leave it out.")
        command.append(EvidenceRetracted(evidence_id, reason))
        if destination:
            moved = replace(logged.evidence, id=store.records.last_id() + 1, node_id=destination.id)
            command.append(EvidenceRecorded(moved))


def combination_of(store: Store, member_ids: Sequence[str]) -> tuple[Node, list[str]]:
    """The combination of these nodes, and its members if it is yet to be made."""
    known = store.graph.nodes(member_ids)
    members = [_testable(known.get(i) or store.graph.node(i)) for i in dict.fromkeys(member_ids)]
    if len(members) == 1:
        return members[0], []
    ids = [member.id for member in members]
    candidates = store.graph.depending_on_exactly(ids)
    # One that was made earlier in this batch has no findings yet.
    found = set(store.beliefs.marked("combination", candidates))
    for node in store.graph.nodes(candidates).values():
        if not node.is_goal and (node.id in found or (node.composed and not node.own_claim)):
            return node, []
    _check_one_answer_each(members)
    statement = " + ".join(member.title or member.id for member in members)
    return Node(_combination_id(store, ids), statement[:10_000], composed=True), ids


def _subject(store: Store, report: Report) -> tuple[Node, list[str]]:
    if report.parent_ids:
        return combination_of(store, report.parent_ids)
    return _testable(store.graph.node(report.evidence.node_id)), []


def _testable(node: Node) -> Node:
    if node.is_goal:
        raise Refusal(
            f"{node.id!r} is a goal, and a goal takes no evidence. Record against the "
            "hypothesis that was tested; the goal follows from its parents."
        )
    return node


def _check_one_answer_each(members: Sequence[Node]) -> None:
    answer_to: dict[str, str] = {}
    for member in members:
        question = member.exclusion_group
        if question and (rival := answer_to.setdefault(question, member.id)) != member.id:
            raise Refusal(
                f"parent_ids holds {some([rival, member.id])}, which both answer {question!r}. "
                "A combination takes one answer to a question."
            )


def _combination_id(store: Store, member_ids: Sequence[str]) -> str:
    name = "+".join(sorted(member_ids))
    while len(name) > _LONGEST_READABLE_ID or store.graph.find(name):
        name = f"combination-{hashlib.sha256(name.encode()).hexdigest()[:10]}"
    return name


def _resent(earlier: Evidence, evidence: Evidence) -> Recorded:
    outcome = (evidence.kind, evidence.success, evidence.depth)
    if (earlier.kind, earlier.success, earlier.depth) != outcome:
        raise Refusal(
            f"request_id {evidence.request_id!r} was used for result {earlier.id}, which differs "
            "from this one. Give each experiment its own request_id."
        )
    return Recorded(earlier.node_id, earlier.id, resent=True)


def _warn_of_clamping(command: Command, evidence: Evidence) -> None:
    limit = LARGEST_INTEGER // 1000
    for name, value in (evidence.metrics or {}).items():
        too_large = isinstance(value, int | float) and abs(value) > limit
        if too_large and "metric" in command.rules.optional_inputs:
            command.warnings.append(
                f"The metric {name!r} is stored whole, but the rules see it clamped to "
                f"±{limit:,}. Record it in a larger unit."
            )

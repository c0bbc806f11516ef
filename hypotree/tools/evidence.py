"""Tools that record, retract and list results."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, SkipValidation, model_validator

from hypotree.commands import changing, recording, retracting, tuning
from hypotree.commands.recording import Recorded
from hypotree.commands.transaction import Transaction
from hypotree.engine.counted import stored_discounts
from hypotree.engine.inputs import load_measured
from hypotree.model.beliefs import Belief
from hypotree.model.callers import GitContext
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.limits import Depth, RunCount, Seconds, Success, Value
from hypotree.model.nodes import Regime
from hypotree.model.readings import Verdict
from hypotree.model.text import one_line
from hypotree.store.store import Store
from hypotree.tools.base import Arguments, Page, Tool, rest_from
from hypotree.tools.brief_replies import ROOM_FOR_A_RESULT, check_fits
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import (
    AtLeastOne,
    Count,
    Id,
    KindName,
    LeaseSeconds,
    Limit,
    Many,
    Notes,
    Object,
    ObservedAt,
    Outcome,
    Statement,
    Text,
    from_json,
)
from hypotree.tools.targets import DEFAULT_LEASE_S, MOST_TARGETS, GetNextTargets, brief_target
from hypotree.views import nodes
from hypotree.views.bounds import Json, first_that_fit, size_of
from hypotree.views.conflicts import unproven_convictions
from hypotree.views.improving import changes_waiting_on, verdict_view
from hypotree.views.results import evidence_view, limit_of_perfect_record
from hypotree.views.uncounted import why_discounted
from hypotree.views.weighing import odds_after

_ROUTING_FIELDS = frozenset(
    {"node_id", "parent_ids", "claim_id", "evidence_kind", "observed_at"}
    | {"statement", "builds_on", "goal_id", "config"}
)


class Result(Arguments):
    node_id: Id | None = None
    parent_ids: Many[Id] | None = Field(
        default=None, description="In place of node_id: a combination"
    )
    config: Object | None = Field(default=None, description="Or your own settings")
    statement: Statement | None = Field(
        default=None, description="What you changed since the best: get keep or discard"
    )
    builds_on: Id | None = None
    goal_id: Id | None = None
    success: Success | None = Field(
        default=None, description="1 passes, 0 refutes, between falls short"
    )
    value: Value | None = Field(
        default=None, description="In place of success: the goal's one metric"
    )
    samples: Many[Value] = Field(default_factory=list, description="Repeated measurements")
    runs: RunCount = Field(default=0, description="With failures, in place of success")
    failures: RunCount = 0
    outcome: Outcome | None = Field(default=None, description="In place of success, for a check")
    depth: Depth = Field(default=0, description="How demanding the test was")
    claim_id: Id | None = None
    evidence_kind: KindName = EvidenceKind.LOGICAL
    error_type: Text | None = None
    message: Notes | None = None
    metrics: Object | None = Field(default=None, description="By name; may stand in for value")
    artifacts: Many[Text] = Field(default_factory=list)
    notes: Notes | None = None
    source_ref: Text | None = None
    duration_s: Seconds | None = None
    attestation_id: Id | None = None
    protocol_id: Id | None = None
    context_hash: Id | None = None
    git_branch: Id | None = None
    observed_at: ObservedAt | None = None
    supersedes: bool = Field(
        default=False, description="The subject changed; earlier results lapse"
    )
    assumes: Many[Id] = Field(
        default_factory=list, description="Nodes that it relies on; it stops counting if one fails"
    )
    request_id: Id | None = Field(default=None, description="Makes a resend count once")

    def record(self, transaction: Transaction, git: GitContext) -> Recorded:
        report = self.report()
        if self.config:
            if self.node_id or self.parent_ids or self.statement or self.builds_on:
                raise Refusal("config takes the place of node_id, parent_ids and statement.")
            members, values = tuning.meaning_of(transaction.store, self.config, self.goal_id)
            report = replace(report, parent_ids=members, values=values)
        elif self.statement or self.builds_on or self.goal_id:
            transaction.settle()  # The best may have changed in this batch.
            store, said = transaction.store, (self.statement, self.builds_on, self.goal_id)
            sent = store.records.nodes_sent_as(self.request_id) if self.request_id else []
            resent = (
                n.id for n in store.graph.nodes(sent).values() if n.statement == self.statement
            )
            change = changing.as_change(store, self.node_id or next(resent, ""), *said)
            report = replace(report, change=change)
        return recording.record(transaction, report, git)

    def report(self) -> recording.ReportedResult:
        if not self.config and bool(self.node_id or self.statement) == bool(self.parent_ids):
            raise Refusal("Give either node_id, or parent_ids for a combination.")
        infra = self.evidence_kind is EvidenceKind.INFRA
        if self.samples and self.value is not None:
            raise Refusal("Give either value or samples, not both.")
        fields = {
            n: getattr(self, n) for n in Result.__pydantic_fields__ if n not in _ROUTING_FIELDS
        }
        fields.update(artifacts=tuple(self.artifacts), samples=tuple(self.samples))
        fields.update(assumes=tuple(dict.fromkeys(self.assumes)))
        if infra:
            fields.update(success=None, value=None, samples=(), outcome=None, runs=0, failures=0)
        elif self.runs or self.failures:
            fields.update(success=self._success_of_runs())
        evidence = Evidence(
            0, self.node_id or "", self.observed_at or "", self.evidence_kind, **fields
        )
        return recording.ReportedResult(evidence, self.parent_ids or (), self.claim_id)

    def _success_of_runs(self) -> float:
        if "failures" not in self.model_fields_set or not self.failures <= self.runs > 0:
            raise Refusal("Give runs and failures together: how often it ran, and how many failed.")
        success = float(not self.failures)
        if self.success not in (None, success) or self.value is not None or self.samples:
            raise Refusal("runs and failures take the place of success, value and samples.")
        return success


class RecordEvidence(Result, Tool):
    """Record one result, or several as results[]. Record against the node that was tested, never
    a goal or its premises. A crash or time-out that says nothing about the claim is
    evidence_kind 'infra', not success 0.
    """

    name = "record_evidence"
    writes = True

    # Each is checked on its own later, so that one bad result does not sink the others.
    results: AtLeastOne[SkipValidation[Result]] | None = None
    count_next_targets: Annotated[int, Field(ge=0, le=MOST_TARGETS)] = Field(
        default=0, description="Also lease this many next targets"
    )
    lease_ttl_s: LeaseSeconds = DEFAULT_LEASE_S

    @model_validator(mode="after")
    def _one_or_many(self) -> "RecordEvidence":
        if self.results and (self.node_id or self.parent_ids or self.claim_id):
            raise ValueError("With results, put node_id, parent_ids and claim_id inside each one")
        return self

    def run(self, context: RequestContext) -> Json:
        git = context.git_context()
        with context.write() as transaction:
            reply = (
                self._record_many(transaction, git)
                if self.results
                else self._record_one(transaction, git)
            )
            transaction.warnings += unproven_convictions(transaction.store, transaction.changes)
            targets = []
            room = ROOM_FOR_A_RESULT - (size_of(self.in_brief(reply)) if context.is_brief else 0)
            if self.count_next_targets:
                request = GetNextTargets(
                    count=self.count_next_targets, lease_ttl_s=self.lease_ttl_s
                )
                targets = request.hand_out(context, transaction, room)
            if targets or "verdict" not in reply:
                reply |= {"next_targets": targets}
            if context.is_brief:
                check_fits(self.in_brief(reply), "The new ids", "Send fewer results a call.")
        return reply

    def in_brief(self, result: Json) -> Json:
        brief = {key: value for key, value in result.items() if key != "node"}
        if node := result.get("node"):
            brief = {"node_id": node["id"], "status": node["status"]} | brief
        brief["next_targets"] = [*map(brief_target, result.get("next_targets", ()))]
        brief["recorded"] = [*map(self.in_brief, result.get("recorded", ()))]
        return {key: value for key, value in brief.items() if value != []}

    def _record_one(self, transaction: Transaction, git: GitContext) -> Json:
        recorded = _record(transaction, self, git)
        store = transaction.store
        before = store.beliefs.get(recorded.node_id)
        waiting = changes_waiting_on(store, recorded.node_id) if store.changes.goals() else None
        transaction.settle()
        if waiting is not None and (verdict := _verdict(store, recorded, waiting)):
            return verdict
        _warn_of_perfect_records(transaction, [recorded.node_id])
        entry = _entry(store, recorded, before, nodes.detail(store, recorded.node_id))
        return entry | _new_odds(transaction, [before])

    def _record_many(self, transaction: Transaction, git: GitContext) -> Json:
        shared = self.model_dump(include=self.model_fields_set & Result.__pydantic_fields__.keys())
        accepted, failed = [], []
        for index, each in enumerate(self.results or ()):
            if self.request_id:
                shared["request_id"] = f"{self.request_id[:240]}#{index}"
            given: Any = from_json(each, "{")
            if isinstance(given, Result):
                given = given.model_dump(exclude_unset=True)
            try:
                result = Result.parse({**shared, **given} if isinstance(given, Mapping) else given)
                accepted.append(_record(transaction, result, git))
            except Refusal as refusal:
                failed.append({"node_id": _named_node(given), "error": str(refusal)})
        store, ids = transaction.store, {recorded.node_id for recorded in accepted}
        before = store.beliefs.of(ids)
        transaction.settle()
        _warn_of_perfect_records(transaction, ids)
        views = nodes.summaries(store, ids)
        entries = [_entry(store, r, before[r.node_id], views[r.node_id]) for r in accepted]
        if store.changes.goals():
            entries = [
                e | (_verdict(store, r, []) or {}) for e, r in zip(entries, accepted, strict=True)
            ]
        reply = {"recorded": [entry | {"next_targets": []} for entry in entries], "failed": failed}
        return reply | _new_odds(transaction, before.values())


def _verdict(store: Store, recorded: Recorded, waiting: Sequence[str]) -> Json | None:
    """The verdict on the newest change that waited for this result, or else on its own node."""
    view = verdict_view(store, [recorded.node_id, *waiting][-1])
    return view and view | {"evidence_id": recorded.evidence_id}


def _new_odds(transaction: Transaction, recorded_on: Iterable[Belief]) -> Json:
    if not (checks := [belief.node_id for belief in recorded_on if belief.is_check]):
        return {}
    odds, warnings = odds_after(transaction.store, checks)
    transaction.warnings += warnings
    return {"odds": odds}


def _record(transaction: Transaction, result: Result, git: GitContext) -> Recorded:
    recorded = result.record(transaction, git)
    is_share = result.success is not None and 0 < result.success < 1
    if is_share and load_measured(transaction.store, [recorded.node_id])[0].is_flaky:
        transaction.warnings.append(
            f"A flaky diagnosis counts result {recorded.evidence_id} as one run that did not fail. "
            "If it is a share of several runs, retract it and give runs and failures."
        )
    return recorded


def _warn_of_perfect_records(transaction: Transaction, node_ids: Collection[str]) -> None:
    confidence = transaction.rules.thresholds.confidence
    beliefs = transaction.store.beliefs.of(node_ids).values()
    transaction.warnings += filter(None, (limit_of_perfect_record(b, confidence) for b in beliefs))


def _named_node(given: object) -> str | None:
    node_id = given.get("node_id") if isinstance(given, Mapping) else None
    return one_line(str(node_id), 256) if isinstance(node_id, str | int | float) else None


def _entry(store: Store, recorded: Recorded, before: Belief, node: Json) -> Json:
    redundant, is_settled = None, before.verdict not in (None, Verdict.SAMPLING)
    if recorded.resent:
        redundant = "This request_id was recorded before, and counts once."
    # A raw value is one more sample, and always news.
    elif is_settled and recorded.has_score and node["evidence_regime"] is Regime.DETERMINISTIC:
        after = store.beliefs.get(recorded.node_id)
        # Whether only the count of results has moved.
        if before == after._replace(readings=before.readings, alpha=before.alpha, beta=before.beta):
            redundant = f"{recorded.node_id!r} was already {before.status}, and still is."
    return {"node": node, "evidence_id": recorded.evidence_id, "redundant": redundant}


class RetractEvidence(Tool):
    """Undo results that were recorded in error, with all that followed from them. A result that
    is merely out of date needs a new one instead.
    """

    name = "retract_evidence"
    writes = True

    evidence_ids: AtLeastOne[Limit] | None = None
    where: Statement | None = Field(
        default=None, description='Or a query on Id, such as label(Id, "source_ref", "run-7")'
    )
    reason: Text = ""
    move_to: Id | None = Field(default=None, description="The node that they belonged to")

    @model_validator(mode="after")
    def _selects_one_way(self) -> "RetractEvidence":
        if bool(self.evidence_ids) == bool(self.where):
            raise ValueError("Give either evidence_ids or where")
        return self

    def run(self, context: RequestContext) -> Json | None:
        with context.write() as transaction:
            if self.where:
                ids = retracting.retract_where(transaction, self.where, self.reason, self.move_to)
                return {"retracted": len(ids), "evidence_ids": first_that_fit(ids, 8000)}
            retracting.retract(transaction, self.evidence_ids or (), self.reason, self.move_to)
        return None


class GetEvidenceHistory(Tool):
    """A node's results, newest first, with their ids. Long fields are cut unless limit is 1."""

    name = "get_evidence_history"

    node_id: Id
    limit: Limit = 20
    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            total = store.records.history_length(self.node_id)
            if not total:
                store.graph.node(self.node_id)
            limit = min(self.limit, 200)
            # The extra ones are what the last shown is compared with.
            found = store.records.history(self.node_id, limit + 10, self.offset)
            counts_from = store.records.counts_from(self.node_id)
            provenances = store.lab.provenances(found[:limit])
            discounts = stored_discounts(store, [self.node_id]).get(self.node_id, {})
        whole = self.limit == 1
        shown = first_that_fit(
            evidence_view(
                each, provenances[each.evidence.id], found[i + 1 :], counts_from, whole=whole
            )
            | (
                {"discounted": why_discounted(each.evidence, why)}
                if (why := discounts.get(each.evidence.id))
                else {}
            )
            for i, each in enumerate(found[:limit])
        )
        return Page(shown, rest_from(self.offset, len(shown), total))

"""Tools that hand out work and manage its leases."""

from dataclasses import asdict, dataclass
from typing import Annotated

from pydantic import Field

from hypotree.commands import handover, leasing, recording
from hypotree.commands.transaction import Transaction
from hypotree.evidence.beta import credible_interval
from hypotree.model.nodes import Node
from hypotree.model.text import clip, count_of
from hypotree.planning.diagnosis.progress import NextRun
from hypotree.planning.planner import next_step
from hypotree.planning.scope import set_aside_among
from hypotree.planning.steps import Done, DoneKind, Step, Target
from hypotree.store.store import Store
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.brief_replies import ROOM_FOR_A_RESULT, check_fits
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import Count, Id, LeaseSeconds, Many
from hypotree.views.bounds import Json, first_that_fit, size_of, without_empty
from hypotree.views.goals import search_standing
from hypotree.views.nodes import combination_view
from hypotree.views.steps import describe_target, ending_for_agents

DEFAULT_LEASE_S = 900
MOST_TARGETS = 100
_MOST_REFUSED_STEPS = 30
_CLAIM_BYTES = 60


@dataclass(frozen=True)
class NextStep:
    """A step as data, and as the entries that `get_next_targets` replies with, one a target."""

    step: Step
    entries: list[Json]


class _StepRequest(Tool):
    name = "get_next_targets"
    writes = True

    count: Annotated[int, Field(ge=1, le=MOST_TARGETS)] = 1
    lease_ttl_s: LeaseSeconds = DEFAULT_LEASE_S
    dry_run: bool = Field(default=False, description="Look without leasing")
    goal_id: Id | None = None

    def _next_step(self, context: RequestContext, store: Store) -> Step:
        return next_step(
            store, self.goal_id, context.workspace.rng, self.count, names=context.caller.names
        )

    def _take(self, context: RequestContext) -> NextStep:
        if self.dry_run:
            with context.read() as store:
                return self._plan(context, store, None)
        with context.write() as transaction:
            return self._plan(context, transaction.store, transaction)

    def _plan(
        self,
        context: RequestContext,
        store: Store,
        transaction: Transaction | None,
        room: int = ROOM_FOR_A_RESULT,
    ) -> NextStep:
        """Plan a step. Given a transaction, also create its combinations and lease its targets.

        For a brief reply, it takes no more targets than fit in `room` bytes.
        """
        step = self._next_step(context, store)
        if transaction:
            step = self._until_allowed(context, transaction, step)
        if isinstance(step, Done):
            return NextStep(step, [_done(step)])
        entries: list[Json] = []
        for target in step:
            node, members = _subject(store, target)
            entry, claim_id = _selected(store, target, node), None
            room -= size_of(brief_target(entry)) + _CLAIM_BYTES if context.is_brief else 0
            if room < 0 and entries:
                fitting = count_of(len(entries), "target")
                context.warnings.append(f"A reply has room for only {fitting}. Ask again for more.")
                break
            if transaction:
                if members:
                    recording.compose(transaction, node, members)
                claim_id = store.leases.grant(node.id, context.caller, self.lease_ttl_s).claim_id
            entries.append(entry | {"claim_id": claim_id})
        if context.is_brief:
            check_fits([*map(brief_target, entries)], "The next target", "Use shorter ids.")
        return NextStep(step, entries)

    def _until_allowed(self, context: RequestContext, transaction: Transaction, step: Step) -> Step:
        """Make a step's trials, so that rules see their values. Plan again if a rule objects."""
        store = transaction.store
        for _ in range(_MOST_REFUSED_STEPS):
            made = []
            for target in () if isinstance(step, Done) else step:
                if target.values and not target.node_id:
                    node, members = _subject(store, target)
                    if not store.graph.find(node.id):
                        recording.compose(transaction, node, members)
                        made.append(node.id)
            if made:
                transaction.settle()
            if not (refused := set_aside_among(store, made)):
                return step
            step = self._next_step(context, store)
        return Done(DoneKind.TRIALS_REFUSED, tuple(refused))


class GetNextTargets(_StepRequest):
    """Lease the most useful hypotheses to test next. Report or release each one. A DONE reply
    means stop only for all_goals_met, budget_spent and empty_frontier; otherwise do what its
    rationale says.
    """

    def run(self, context: RequestContext) -> list[Json]:
        return self._take(context).entries

    def in_brief(self, result: list[Json]) -> list[Json]:
        return [*map(brief_target, result)]

    def hand_out(self, context: RequestContext, transaction: Transaction, room: int) -> list[Json]:
        return self._plan(context, transaction.store, transaction, room).entries


class TakeNextStep(_StepRequest):
    """`get_next_targets` for callers in this package that word the step themselves."""

    answer_ids: list[str] | None = None
    """The only answers that a search may try or name as its best."""

    def run(self, context: RequestContext) -> NextStep:
        return self._take(context)

    def _next_step(self, context: RequestContext, store: Store) -> Step:
        return next_step(
            store,
            self.goal_id,
            context.workspace.rng,
            self.count,
            self.answer_ids,
            names=context.caller.names,
        )


class SearchStanding(Tool):
    """A search goal's entry in `get_goal_status`, confined to some answers as a step can be."""

    name = "get_goal_status"

    goal_id: Id
    answer_ids: list[str] | None = None

    def run(self, context: RequestContext) -> Json:
        with context.read() as store:
            return search_standing(store, self.goal_id, self.answer_ids)


def _subject(store: Store, target: Target) -> tuple[Node, list[str]]:
    if target.node_id:
        return store.graph.node(target.node_id), []
    return recording.combination_of(store, list(target.assignment.values()), target.values)


def _selected(store: Store, target: Target, node: Node) -> Json:
    return (
        {
            "status": "SELECTED",
            "node_id": node.id,
            "statement": node.statement,
            "rationale": describe_target(target),
            "credible_interval": credible_interval(target.alpha, target.beta),
            "claim_id": None,
            "reason": "",
            "min_depth": target.min_depth or None,
            "same_question_withheld": target.rivals_withheld,
        }
        | _outcomes(node)
        | combination_view(store, target.assignment, target.values)
        | _runs(target)
    )


def brief_target(entry: Json) -> Json:
    """A combination's members are said once, and not again as its statement and assignment."""
    left_out = {"credible_interval", "same_question_withheld"}
    if members := entry.get("parent_ids") or [*entry.get("assignment", {}).values()]:
        is_echo = len(members) > 1 or "config" in entry
        left_out |= {"statement"} if is_echo else set()
        left_out |= {"assignment"} if "parent_ids" in entry else set()
    if entry["statement"] == entry["node_id"]:
        left_out.add("statement")
    brief = without_empty({key: value for key, value in entry.items() if key not in left_out})
    return brief | ({"statement": clip(brief["statement"])} if "statement" in brief else {})


def _runs(target: Target) -> Json:
    run = target.purpose
    return {"runs": run.most_runs} if isinstance(run, NextRun) and run.most_runs else {}


def _outcomes(node: Node) -> Json:
    return {"outcomes": node.outcomes} if node.is_check else {}


def _done(done: Done) -> Json:
    request, best = done.request, done.best
    return {
        "status": "DONE",
        "node_id": None,
        "statement": None,
        "rationale": ending_for_agents(done),
        "credible_interval": None,
        "claim_id": None,
        "reason": done.reason,
        "min_depth": request.depth if request else None,
        "same_question_withheld": 0,
    } | without_empty({"parent_ids": request and request.members, "best": best and asdict(best)})


class RenewClaim(Tool):
    """Extend a lease. Call it before the lease expires, while a long experiment runs."""

    name = "renew_claim"
    writes = True
    idempotent = True

    claim_id: Id
    lease_ttl_s: LeaseSeconds = DEFAULT_LEASE_S

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            lease = leasing.renew(transaction, self.claim_id, self.lease_ttl_s)
            transaction.warnings += handover.unread_warnings(transaction.store, context.caller)
        return {
            "node_id": lease.node_id,
            "claim_id": lease.claim_id,
            "claimed_at": lease.claimed_at,
            "expires_in_s": round(self.lease_ttl_s),
        }


class ReleaseClaims(Tool):
    """Give back leases that you will not test. With no claim_ids, all of your own."""

    name = "release_claims"
    writes = True
    idempotent = True

    claim_ids: Many[Id] | None = None
    all: bool = Field(default=False, description="Other agents' too")

    def run(self, context: RequestContext) -> Json:
        with context.write() as transaction:
            return {
                "released_node_ids": leasing.release(transaction, self.claim_ids, everyone=self.all)
            }


class GetActiveClaims(Tool):
    """List the live leases and their owners. Use it to find your work after losing context."""

    name = "get_active_claims"

    offset: Count = 0

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            leases = store.leases.active()
            shown = first_that_fit(
                {
                    "node_id": lease.node_id,
                    "claim_id": lease.claim_id,
                    "claimed_at": lease.claimed_at,
                    "expires_in_s": int(store.leases.seconds_left(lease)),
                    "owner": lease.owner,
                }
                for lease in leases[self.offset :]
            )
        return Page(shown, rest_from(self.offset, len(shown), len(leases)))

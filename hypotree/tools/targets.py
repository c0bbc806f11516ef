"""Tools that hand out work and manage its leases."""

from typing import Annotated

from pydantic import Field

from hypotree.model.beta import credible_interval
from hypotree.model.leases import Caller
from hypotree.navigator.planner import Planner
from hypotree.navigator.steps import Done, Target
from hypotree.store.store import Store
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.fields import Count, Id, LeaseSeconds, Many
from hypotree.views.bounds import Json, fit
from hypotree.workspace import leasing
from hypotree.workspace.call import Call

DEFAULT_LEASE_S = 900
MOST_TARGETS = 100


class GetNextTargets(Tool):
    """Lease the most useful hypotheses to test next. Report or release each one. A DONE reply
    means stop only for all_goals_met, budget_spent and empty_frontier; otherwise do what its
    rationale says.
    """

    name = "get_next_targets"
    writes = True

    count: Annotated[int, Field(ge=1, le=MOST_TARGETS)] = 1
    lease_ttl_s: LeaseSeconds = DEFAULT_LEASE_S
    dry_run: bool = Field(default=False, description="Look without leasing")
    goal_id: Id | None = None

    def run(self, call: Call) -> list[Json]:
        if self.dry_run:
            with call.read() as store:
                return self.plan(call, store)
        with call.write() as command:
            return self.plan(call, command.store)

    def plan(self, call: Call, store: Store) -> list[Json]:
        step = Planner(store, self.goal_id).next_step(call.workspace.rng, self.count)
        if isinstance(step, Done):
            return [_done(step)]
        return [self._hand_out(store, call.caller, target) for target in step]

    def _hand_out(self, store: Store, caller: Caller, target: Target) -> Json:
        lease = (
            None if self.dry_run else store.leases.grant(target.node_id, caller, self.lease_ttl_s)
        )
        return {
            "status": "SELECTED",
            "node_id": target.node_id,
            "statement": store.graph.node(target.node_id).statement,
            "rationale": target.rationale,
            "credible_interval": credible_interval(target.alpha, target.beta),
            "claim_id": lease and lease.claim_id,
            "reason": "",
            "min_depth": target.min_depth or None,
            "same_question_withheld": target.rivals_withheld,
        }


def _done(done: Done) -> Json:
    return {
        "status": "DONE",
        "node_id": None,
        "statement": None,
        "rationale": done.rationale,
        "credible_interval": None,
        "claim_id": None,
        "reason": done.reason,
        "min_depth": done.min_depth,
        "same_question_withheld": 0,
    } | ({"parent_ids": done.parent_ids} if done.parent_ids else {})


class RenewClaim(Tool):
    """Extend a lease. Call it before the lease expires, while a long experiment runs."""

    name = "renew_claim"
    writes = True
    idempotent = True

    claim_id: Id
    lease_ttl_s: LeaseSeconds = DEFAULT_LEASE_S

    def run(self, call: Call) -> Json:
        with call.write() as command:
            lease = leasing.renew(command, self.claim_id, self.lease_ttl_s)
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

    def run(self, call: Call) -> Json:
        with call.write() as command:
            return {
                "released_node_ids": leasing.release(command, self.claim_ids, everyone=self.all)
            }


class GetActiveClaims(Tool):
    """List the live leases and their owners. Use it to find your work after losing context."""

    name = "get_active_claims"

    offset: Count = 0

    def run(self, call: Call) -> Page:
        with call.read() as store:
            leases = store.leases.active()
            shown = fit(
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

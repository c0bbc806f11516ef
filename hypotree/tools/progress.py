"""Tools that say where the investigation stands."""

import sys
from pathlib import Path
from typing import Annotated

from pydantic import Field

from hypotree.commands.handover import unread_warnings
from hypotree.engine import replay
from hypotree.engine.proofs import word_warnings
from hypotree.tools.base import Page, Tool, rest_from
from hypotree.tools.context import RequestContext
from hypotree.tools.fields import Count, Id, Limit, Time
from hypotree.views.bounds import Json, first_that_fit
from hypotree.views.briefing import DEFAULT_BYTES, LEAST_BYTES, Options, brief
from hypotree.views.fragility import weakness_view, weaknesses
from hypotree.views.goals import goal_status
from hypotree.views.learning_path import learning_path


class GetGoalStatus(Tool):
    """Whether each goal is met, and what it waits for. Only this says that the work is done."""

    name = "get_goal_status"

    goal_id: Id | None = None
    as_of: Time | None = None

    def run(self, context: RequestContext) -> Page:
        with context.read(self.as_of) as store:
            status = goal_status(store, self.goal_id)
            context.warnings += word_warnings(store, store.beliefs.findings("warn"))
        left = status["goals_total_count"] - len(status["goals"])
        return Page(status, f"{left} more goals: ask for one by goal_id." if left else None)

    def in_brief(self, result: Json) -> Json:
        """A goal's own status and odds only restate `met`."""
        left_out = ("status", "posterior_mean", "parents_total", "parents_verified")
        goals = [{k: v for k, v in goal.items() if k not in left_out} for goal in result["goals"]]
        counts = ("goals_met_count", "goals_total_count", "frontier_size", "unwired_confirmations")
        rest = {k: v for k, v in result.items() if k not in counts and (v or k == "all_met")}
        return rest | {"goals": goals}


class WhatWouldChangeMyMind(Tool):
    """The verified beliefs that rest on the least, and the test for each. Check it before you
    report a conclusion.
    """

    name = "what_would_change_my_mind"

    goal_id: Id | None = None
    limit: Limit = 5

    def run(self, context: RequestContext) -> Page:
        with context.read() as store:
            found = weaknesses(store, self.goal_id)
            shown = first_that_fit(weakness_view(store, each) for each in found[: self.limit])
        note = "Weakest first." if found else "No verified belief looks thin."
        left = len(found) - len(shown)
        more = f"{left} more: raise limit, or give a goal_id." if left else None
        return Page({"beliefs": shown, "note": note}, more)


class GenerateLearningPath(Tool):
    """What was learnt, in order: observed, inferred or reversed. Times are ISO 8601, or an age
    such as 2d.
    """

    name = "generate_learning_path"

    limit: Limit = 200
    offset: Count = 0
    goal_id: Id | None = None
    since: Time | None = None
    as_of: Time | None = None

    def run(self, context: RequestContext) -> Page:
        with context.read() as store, replay.as_of(store, self.as_of) as then:
            path = learning_path(store, then, **self.model_dump())
        shown = len(path["steps"])
        total = self.offset + shown + path.get("earlier_steps", 0)
        return Page(path, rest_from(self.offset, shown, total))


class GetWorkspaceInfo(Tool):
    """Which workspace this is, and where it is stored. Check it when the graph seems empty."""

    name = "get_workspace_info"

    def run(self, context: RequestContext) -> Json:
        identity = context.workspace.identity
        database = identity and identity.database
        return {
            "workspace_id": identity.workspace_id if identity else "memory",
            "resolved_from": identity and identity.resolved_from,
            "resolved_detail": identity and identity.resolved_detail,
            "project_path": identity and str(identity.project),
            "data_home": identity and str(identity.data_home),
            "store_root": str(database.parent) if isinstance(database, Path) else None,
            "database": database and str(database),
            "database_exists": context.workspace.exists,
            "platform": sys.platform,
            "diagnostic_log": None,
            "warnings": list(identity.warnings) if identity else [],
            "dashboard_url": None,
        }


class Resume(Tool):
    """A briefing: goals, conflicts, leases, next step, odds and evidence. Read it first when you
    take over or lose context.
    """

    name = "resume"

    max_bytes: Annotated[int, Field(ge=LEAST_BYTES)] = DEFAULT_BYTES
    since: Time | None = None
    goal_id: Id | None = None

    def run(self, context: RequestContext) -> Json:
        with context.read() as store:
            context.warnings += unread_warnings(store, context.caller)
            options = Options(self.max_bytes, self.since, self.goal_id, reader=context.caller.names)
            return {"markdown": brief(store, options)}

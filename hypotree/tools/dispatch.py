"""Lists every tool and the presets, and turns a tool's name and arguments into its reply."""

import json
from collections.abc import Callable, Mapping

from hypotree.engine.workspace import Workspace
from hypotree.model.callers import Caller, Replies
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.tools import (
    browse,
    conflicts,
    evidence,
    graph,
    handover,
    lab,
    overrides,
    progress,
    reasons,
    small_preset,
    targets,
    weighing,
)
from hypotree.tools.base import Page, Tool
from hypotree.tools.brief_replies import shortened
from hypotree.tools.context import RequestContext
from hypotree.tools.reply import Reply, net_changes

_ESSENTIAL: tuple[type[Tool], ...] = (
    graph.CreateHypotheses,
    graph.AddEdges,
    targets.GetNextTargets,
    evidence.RecordEvidence,
    progress.GetGoalStatus,
    progress.GenerateLearningPath,
)
_FULL: tuple[type[Tool], ...] = (
    *_ESSENTIAL,
    weighing.Observe,
    weighing.Weigh,
    progress.Resume,
    reasons.Explain,
    reasons.WhatIf,
    reasons.QueryBeliefs,
    evidence.RetractEvidence,
    graph.ReviseGraph,
    targets.RenewClaim,
    targets.ReleaseClaims,
    targets.GetActiveClaims,
    overrides.UpdateStatus,
    overrides.InvalidateUpstream,
    overrides.VerifyUpstream,
    conflicts.GetConflicts,
    conflicts.SuggestDiscriminatingExperiment,
    progress.WhatWouldChangeMyMind,
    browse.GetDagContext,
    browse.RenderDagMap,
    browse.ListNodes,
    evidence.GetEvidenceHistory,
    progress.GetWorkspaceInfo,
)
_LAB: tuple[type[Tool], ...] = (
    lab.RegisterProtocol,
    lab.GetProtocols,
    lab.ReviewEvidence,
    lab.AttachSource,
    overrides.Steer,
)
_TEAM: tuple[type[Tool], ...] = (
    handover.Delegate,
    handover.SaveCheckpoint,
    handover.GetCheckpoints,
    handover.SendMessage,
    handover.ReadInbox,
    handover.AcknowledgeMessages,
)
PRESETS = {
    "small": small_preset.TOOLS,
    "essential": _ESSENTIAL,
    "full": _FULL,
    "lab": (*_FULL, *_LAB),
    "team": (*_FULL, *_TEAM),
}

LARGEST_REQUEST = 16 * 1024 * 1024


def choose_tools(preset: str, *, read_only: bool) -> dict[str, type[Tool]]:
    """The tools of a preset, by name. `preset` may list several presets or tools, with commas."""
    tools = [tool for name in preset.split(",") for tool in _tools_of(name.strip())]
    # Where `small` and another preset have the same tool, it is listed with all of its fields.
    whole = {tool.name: tool for tool in tools if tool.listed_fields is None}
    tools = [whole.get(tool.name, tool) for tool in tools]
    return {tool.name: tool for tool in tools if not (read_only and tool.writes)}


def _tools_of(preset: str) -> tuple[type[Tool], ...]:
    choices = {tool.name: (tool,) for tools in PRESETS.values() for tool in tools} | PRESETS
    if preset not in choices:
        hint = did_you_mean(preset, choices) or f" Choose from {', '.join(PRESETS)}."
        raise Refusal(f"There is no tool preset {preset!r}.{hint}")
    return choices[preset]


def parse_request(tools: Mapping[str, type[Tool]], name: str, arguments: object) -> Tool:
    if name not in tools:
        if any(tool.name == name for preset in PRESETS.values() for tool in preset):
            raise Refusal(f"The tool {name!r} is switched off here, by the preset or by read-only.")
        raise Refusal(f"There is no tool {name[:80]!r}.{did_you_mean(name[:80], tools)}")
    try:
        text = json.dumps(arguments, default=str, ensure_ascii=False, skipkeys=True)
    except (RecursionError, ValueError):
        raise Refusal("The arguments are nested too deeply, or hold too long a number.") from None
    if len(text.encode(errors="replace")) > LARGEST_REQUEST:
        raise Refusal("The request is larger than 16 MB. Send it in several calls.")
    return tools[name].parse({} if arguments is None else arguments)


def run(
    workspace: Workspace,
    caller: Caller,
    request: Tool,
    check_wanted: Callable[[], None] | None = None,
    replies: Replies = Replies.FULL,
) -> Reply:
    if request.writes:
        caller.check_may_write()
    context = RequestContext(workspace, caller, check_wanted, is_brief=replies is Replies.BRIEF)
    outcome = request.run(context)
    page = outcome if isinstance(outcome, Page) else Page(outcome, None)
    changes = net_changes(context.changes)
    result = {"changes": changes} if page.result is None else page.result
    warnings = [*workspace.take_upgrade_warnings(), *dict.fromkeys(context.warnings)]
    if context.is_brief:
        return shortened(Reply(request.in_brief(result), changes, warnings, page.more))
    return Reply(result, changes, warnings, page.more)

"""The preset `small`: the tools that every job needs, listed with only their common fields.

Each still accepts all of its fields. Only the schema that a model has to read is shorter.
"""

from collections.abc import Mapping
from typing import Any

from hypotree.tools import browse, evidence, graph, progress, reasons, targets, weighing
from hypotree.tools.base import Tool


def _lean(tool: type[Tool], description: str, fields: Mapping[str, str]) -> Any:
    """The same tool, listed with this description and only these fields."""
    members = {"__doc__": description, "__module__": __name__, "listed_fields": fields}
    return type(tool.__name__, (tool,), members)


def _bare(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


_HYPOTHESIS = _bare("node_id statement is_goal") | {
    "budget": "Goal: the most experiments",
    "exclusion_group": "The question that this answers",
    "exclusion_closed": "false if the right answer may be unlisted",
    "exclusive": "false if several answers can be true, as for causes",
    "testable": "false for a setting, which is only tested with others",
    "prior": "0 to 1",
    "parent_ids": "Its premises. For a goal: the ideas that meet it",
    "edge_type": "ALTERNATIVE if any one parent is enough",
    "evidence_regime": "stochastic if noisy. With a metric, set it on the goal",
    "estimated_cost": "",
    "predicts": "Makes it a check, a yes/no thing to look at: {cause id: chance of yes if true}",
    "otherwise": "Chance of yes if none of those is true",
    "expects": "For a cause added later: {check id: chance of yes}",
    "explains": "Goal: find which causes in this group are true",
    "diagnose": "Goal: find which settings break it. {good: [ids], bad: [ids], flaky: bool}, "
    "or {ordered: [group]} for revisions",
    "metric": "Goal: {name, direction: min|max, target?, baseline?: id of the code as it is}",
    "constraints": 'Goal: such as {"name": "mem", "max": 500}',
    "questions": "Goal: search combinations of these groups",
    "objectives": "Goal: several metrics, in place of metric",
    "ranges": "Goal: search numbers. {name: {min, max, log?, integer?}}",
}
_RESULT = _bare("node_id claim_id notes") | {
    "parent_ids": "In place of node_id: answers tested together",
    "statement": "In place of node_id: what you changed since the best. Gives keep or discard",
    "config": "In place of node_id: all the settings of a run that you chose yourself",
    "success": "1 holds, 0 false or broken, between falls short",
    "value": "In place of success: the goal's metric",
    "metrics": "Other numbers, by name",
    "outcome": "For a check: yes or no",
    "runs": "With failures, for a flaky test",
    "failures": "",
    "depth": "At least the target's min_depth",
    "evidence_kind": "infra if the test could not run",
    "supersedes": "true if the thing under test was changed since its last result",
    "assumes": "Nodes that it relies on, such as an instrument being sound",
    "results": "Several results, each with these fields",
    "count_next_targets": "1 also gets the next target",
}

TOOLS: tuple[type[Tool], ...] = (
    _lean(
        graph.CreateHypotheses,
        str(graph.CreateHypotheses.__doc__),
        {"hypotheses": ""} | {f"hypotheses.{name}": text for name, text in _HYPOTHESIS.items()},
    ),
    _lean(
        targets.GetNextTargets,
        "Lease what to test next. On DONE, do what rationale says.",
        _bare("count goal_id"),
    ),
    _lean(
        evidence.RecordEvidence,
        "Record a result on the node that was tested, never on a goal. Only what you really saw.",
        _RESULT,
    ),
    _lean(
        weighing.Observe,
        "Record a clue for or against some causes, once.",
        _bare("statement supports against strength") | {"rules_out": "Only if certain"},
    ),
    _lean(weighing.Weigh, "The odds of each cause, and why.", _bare("question")),
    _lean(progress.Resume, "What is known and what is next. Call it first.", _bare("goal_id")),
    _lean(progress.GetGoalStatus, "What each goal has found. Report from this.", _bare("goal_id")),
    _lean(reasons.Explain, "Why a node has its status.", _bare("node_id")),
    _lean(
        browse.ListNodes,
        "Find earlier work with search. The view results is a table of runs.",
        _bare("search view offset"),
    ),
    _lean(evidence.RetractEvidence, "Undo wrong results.", _bare("evidence_ids reason")),
    _lean(
        graph.ReviseGraph,
        "Correct nodes, such as a goal's budget.",
        {"amend": "node_id, and fields to set", "archive": ""},
    ),
    _lean(
        graph.AddEdges,
        "Make dst, such as a goal, rest on src.",
        _bare("edges edges.src edges.dst edges.type"),
    ),
    _lean(targets.ReleaseClaims, "Give back your leases.", {}),
)

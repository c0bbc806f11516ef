"""What a goal has tried, with the exact numbers of each try: one row a node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from hypotree.engine.adoption import rules_in_force
from hypotree.engine.inputs import load_inputs
from hypotree.model.beliefs import Belief
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Node
from hypotree.model.readings import RecordSummary
from hypotree.model.text import clip, quoted
from hypotree.planning.scope import candidates_of, scope_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact, without_empty
from hypotree.views.goals import search_standing
from hypotree.views.settings import settings_of


@dataclass(frozen=True)
class ResultTable:
    """Every row has the same keys, in the same order. What a node lacks is None."""

    goal_id: str | None
    rows: list[Json]


def comparing_goal(store: Store, goal_id: str | None) -> Node | None:
    """The goal that is named, or else the only one that compares results."""
    if goal_id:
        return store.graph.goal(goal_id)
    goals = store.graph.nodes([goal.node_id for goal in store.beliefs.goals()]).values()
    comparing = {goal.id: goal for goal in goals if goal.questions or goal.metric}
    if len(comparing) > 1:
        raise Refusal(f"{quoted(sorted(comparing))} each compare results. Name one as the goal.")
    return next(iter(comparing.values()), None)


def result_table(store: Store, goal_id: str | None) -> ResultTable:
    """The nodes that have results, in the order of their first."""
    goal = comparing_goal(store, goal_id)
    beliefs = store.beliefs.of(_compared(store, goal))
    tested = [i for i, b in beliefs.items() if b.readings and not b.is_check]
    found = [i for i in load_inputs(store, tested, rules_in_force(store)) if i.standing.live]
    found.sort(key=lambda each: each.standing.live[0].newest.seq)
    settings = settings_of(store, [each.node.id for each in found])
    best = (search_standing(store, goal.id, None).get("best") or {}) if goal else {}
    parts = [
        (
            _standing(each.node, beliefs[each.node.id], each.standing, best.get("node_id")),
            settings[each.node.id],
            metrics_of(goal, each.standing),
        )
        for each in found
    ]
    return ResultTable(goal.id if goal else None, _flat(parts))


def _compared(store: Store, goal: Node | None) -> list[str]:
    if not goal:
        return store.graph.ids()
    if goal.questions:
        return candidates_of(store, goal.id)
    return sorted(scope_of(store, goal.id).ids or ())


def _standing(node: Node, belief: Belief, record: RecordSummary, best_id: str | None) -> Json:
    is_plain = node.composed or node.statement == node.id
    return {
        "node_id": node.id,
        "status": belief.status.value,
        "verdict": belief.reason,
        "best": node.id == best_id,
        "results": len(record.live),
    } | without_empty({"statement": None if is_plain else clip(node.statement)})


def metrics_of(goal: Node | None, record: RecordSummary) -> dict[str, float]:
    """The mean of each number in the results that stand. The goal's own comes first."""
    results = [reading.newest.evidence for reading in record.live]
    if not (goal and goal.is_noisy_search):
        results = [result for result in results if result.context == results[-1].context]
    own = goal.metric.name if goal and goal.metric else None
    samples: dict[str, list[float]] = {own: []} if own else {}
    for result in results:
        for name, values in _numbers(result, own).items():
            samples.setdefault(name, []).extend(values)
    return {name: mean(values) for name, values in samples.items() if values}


def _numbers(result: Evidence, own: str | None) -> Mapping[str, Sequence[float]]:
    found = {} if own else {"success": result.successes}
    found |= {name: result.metric(name) for name in result.metrics or () if name != "exit_code"}
    if result.raw_values and result.raw_values != result.successes:
        is_own = own and result.metric_name is None
        found[(own if is_own else result.metric_name) or "value"] = result.raw_values
    return found


def _flat(parts: Sequence[tuple[Json, Json, Mapping[str, float]]]) -> list[Json]:
    """Join each node's standing, settings and metrics. A name that is taken gets a prefix."""
    columns: dict[str, list[Any]] = {}
    for index, prefix in enumerate(("", "settings.", "metrics.")):
        for name in dict.fromkeys(name for part in parts for name in part[index]):
            cells = [part[index].get(name) for part in parts]
            if index == 2 and columns.get(name) == cells and name in parts[0][1]:
                continue  # The command only echoed a setting.
            heading = name
            while heading in columns:
                heading = prefix + heading
            columns[heading] = cells
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def as_text(cell: object) -> str:
    """A cell with every digit of its number."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    return compact(cell).removesuffix(".0")

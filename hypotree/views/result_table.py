"""What a goal has tried, with the exact numbers of each try: one row a node."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain
from statistics import mean
from typing import Any

from hypotree.engine.improving import Campaign
from hypotree.engine.inputs import settled_inputs
from hypotree.model.beliefs import Belief
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Node, Regime
from hypotree.model.readings import RecordSummary
from hypotree.model.text import clip, quoted
from hypotree.planning.scope import candidates_of, scope_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact, without_empty
from hypotree.views.goals import search_standing
from hypotree.views.improving import verdict_of
from hypotree.views.settings import settings_of


@dataclass(frozen=True)
class ResultTable:
    """Every row has the same keys, in the same order. What a node lacks is None."""

    goal_id: str | None
    rows: list[Json]
    setting_columns: dict[str, str]
    """By a setting's name, its key in the rows. A name that was taken has a prefix there."""
    metric_columns: dict[str, str]


def comparing_goal(store: Store, goal_id: str | None) -> Node | None:
    """The goal that is named, or else the only one that compares results."""
    if goal_id:
        return store.graph.goal(goal_id)
    goals = store.graph.nodes([goal.node_id for goal in store.beliefs.goals()]).values()
    comparing = {goal.id: goal for goal in goals if goal.is_search or goal.metrics}
    if len(comparing) > 1:
        raise Refusal(f"{quoted(sorted(comparing))} each compare results. Name one as the goal.")
    return next(iter(comparing.values()), None)


def result_table(store: Store, goal_id: str | None, status: Json | None = None) -> ResultTable:
    """The nodes that have results, in the order of their first. `status` is the goal's."""
    goal = comparing_goal(store, goal_id)
    beliefs = store.beliefs.of(_compared(store, goal))
    tested = [i for i, b in beliefs.items() if b.readings and not b.is_check]
    found = [i for i in settled_inputs(store, tested) if i.standing.live]
    found.sort(key=lambda each: each.standing.live[0].newest.seq)
    settings = settings_of(store, [each.node.id for each in found])
    standing = status or (search_standing(store, goal.id, None) if goal else {})
    best = {each["node_id"] for each in standing.get("front") or [standing.get("best")] if each}
    broken = broken_constraints(store, goal) if goal else {}
    parts = [
        (
            _status_cells(each.node, beliefs[each.node.id], each.standing, best)
            | without_empty({"breaks": ", ".join(broken.get(each.node.id, ()))}),
            settings[each.node.id],
            metrics_of(goal, each.standing),
        )
        for each in found
    ]
    return _flat(goal.id if goal else None, parts)


def _compared(store: Store, goal: Node | None) -> list[str]:
    if not goal:
        return store.graph.ids()
    if goal.is_search:
        return candidates_of(store, goal.id)
    if goal.baseline:
        return [goal.baseline, *Campaign(store, goal).change_ids]
    return sorted(scope_of(store, goal.id).ids or ())


def broken_constraints(store: Store, goal: Node) -> dict[object, dict[str, None]]:
    broken: dict[object, dict[str, None]] = {}
    for _, (node_id, goal_id, name, *_) in store.beliefs.findings("breaks"):
        if goal_id == goal.id:
            broken.setdefault(node_id, {})[str(name)] = None
    return broken


def _status_cells(node: Node, belief: Belief, record: RecordSummary, best: Container[str]) -> Json:
    is_plain = node.composed or node.trial or node.statement == node.id
    return {
        "node_id": node.id,
        "status": belief.status.value,
        "verdict": verdict_of(belief) if node.change else belief.reason,
        "best": node.id in best,
        "results": len(record.live),
    } | without_empty({"statement": None if is_plain else clip(node.statement)})


def metrics_of(goal: Node | None, record: RecordSummary) -> dict[str, float]:
    """The mean of each number in the results that stand. The goal's own come first."""
    results = [reading.newest.evidence for reading in record.live]
    is_noisy = goal is not None and goal.evidence_regime is Regime.STOCHASTIC
    has_baseline = bool(goal and goal.baseline)
    if not (is_noisy or has_baseline):
        results = [result for result in results if result.context == results[-1].context]
    own = [metric.name for metric in goal.metrics] if goal else []
    batches: dict[str, list[Sequence[float]]] = {name: [] for name in own}
    for result in results:
        for name, values in _numbers(result, own).items():
            batches.setdefault(name, []).extend([values] if values else [])
    if goal and not is_noisy:  # A constraint is judged by the newest number.
        limited = {limit.name for limit in goal.constraints}.difference(own)
        batches |= {name: batches[name][-1:] for name in limited & batches.keys()}
    if has_baseline:  # Each round counts alike, and without noise only the newest.
        batches = {
            n: [[_mean(b)] for b in (bs if is_noisy else bs[-1:])] for n, bs in batches.items()
        }
    return {name: _mean([*chain(*found)]) for name, found in batches.items() if found}


def _mean(values: Sequence[float]) -> float:
    """Of the numbers as they are written, so that binary arithmetic adds no digits."""
    return float(mean(Decimal(repr(value)) for value in values)) if values[1:] else values[0]


def _numbers(result: Evidence, own: Sequence[str]) -> Mapping[str, Sequence[float]]:
    found = {} if own else {"success": result.successes}
    found |= {name: result.metric(name) for name in result.metrics or () if name != "exit_code"}
    if result.raw_values and (own or result.raw_values != result.successes):
        is_own = len(own) == 1 and result.metric_name is None
        found[(own[0] if is_own else result.metric_name) or "value"] = result.raw_values
    return found


def _flat(
    goal_id: str | None, parts: Sequence[tuple[Json, Json, Mapping[str, float]]]
) -> ResultTable:
    """Join each node's status, settings and metrics. A name that is taken gets a prefix."""
    columns: dict[str, list[Any]] = {}
    headings: tuple[dict[str, str], ...] = ({}, {}, {})
    for index, prefix in enumerate(("", "settings.", "metrics.")):
        for name in dict.fromkeys(name for part in parts for name in part[index]):
            cells = [part[index].get(name) for part in parts]
            if index == 2 and columns.get(name) == cells and name in parts[0][1]:
                continue  # The command only echoed a setting.
            heading = name
            while heading in columns:
                heading = prefix + heading
            columns[heading], headings[index][name] = cells, heading
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return ResultTable(goal_id, rows, *headings[1:])


def as_text(cell: object) -> str:
    """A cell with every digit of its number."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    return compact(cell).removesuffix(".0")

"""Makes a change to a baseline out of a result, and checks what a goal may measure."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count

from hypotree.engine.improving import Campaign, campaigns
from hypotree.engine.progress import Progress
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.nodes import BaselineChange, Edge, EdgeType, Node
from hypotree.model.text import quoted
from hypotree.model.units import read_unit, unit_in_name
from hypotree.store.store import Store


def as_change(
    store: Store, node_id: str, statement: str | None, builds_on: str | None, goal_id: str | None
) -> tuple[Node, Edge | None]:
    """The node as a change to the present best, and its edge. Nothing is written yet.

    A hypothesis that exists becomes the change. A change that exists stays as it is.
    """
    existing = store.graph.find(node_id)
    if existing and existing.change:
        if statement and statement != existing.statement:
            raise Refusal(
                f"{node_id!r} is already the change {existing.statement[:80]!r}. Give a new change "
                "another node_id, or leave out statement to measure this one again."
            )
        return existing, None
    campaign = _campaign(store, goal_id)
    if not (existing or statement):
        store.graph.node(node_id)  # Refuses the unknown id.
    node = existing or Node(node_id or _free_id(store, campaign), str(statement))
    if node.id == campaign.baseline:
        return node, None
    if node.is_goal or node.is_check or node.exclusion_group or node.composed:
        raise Refusal(
            f"{node.id!r} is a goal, check, answer or combination, so it cannot be a change."
        )
    best = Progress(store, campaign).best_id or campaign.baseline
    parent = store.graph.node(builds_on or best)
    if not campaign.has(parent) or parent.id == node.id:
        raise Refusal(
            f"builds_on must be the baseline of {campaign.goal.id!r}, or one of its changes."
        )
    if existing and node.id in store.graph.ancestors([parent.id]):
        raise Refusal(f"{parent.id!r} rests on {node.id!r}, so that cannot be a change to it.")
    edge = Edge(parent.id, node.id, EdgeType.REFINEMENT)
    return replace(node, change=BaselineChange(campaign.goal.id, best)), edge


def _campaign(store: Store, goal_id: str | None) -> Campaign:
    found = campaigns(store)
    if goal_id and not (found := [each for each in found if each.goal.id == goal_id]):
        raise Refusal(f"The metric of {store.graph.goal(goal_id).id!r} has no baseline.")
    if not found:
        raise Refusal(
            "statement records a change, but no goal's metric has a baseline. Create such a goal, "
            "or create the node with create_hypotheses and leave statement out."
        )
    if found[1:]:
        raise Refusal(f"Give goal_id: one of {quoted([each.goal.id for each in found])}.")
    return found[0]


def _free_id(store: Store, campaign: Campaign) -> str:
    ids = (f"c{number}" for number in count(len(campaign.change_ids) + 1))
    return next(i for i in ids if not (store.graph.find(i) or store.records.history_length(i)))


def check_alone(node: Node) -> None:
    """What can be said of a goal's metrics and constraints without the graph."""
    name, metric = repr(node.id), node.metric
    if node.objectives and not node.is_goal:
        raise Refusal(f"Only a goal has objectives. Set is_goal on {name}.")
    if node.objectives and (metric or node.target_metric or node.explains or node.diagnose):
        raise Refusal(f"{name} has objectives, which take the place of a metric or a target.")
    names = [each.name for each in node.objectives]
    if len(names) == 1 or len(set(names)) < len(names):
        raise Refusal(f"objectives of {name}: give two or more with different names, or a metric.")
    if any(each.target is not None or each.baseline or each.min_gain for each in node.objectives):
        raise Refusal(f"objectives of {name} have only a name and a direction. Use constraints.")
    if metric and metric.min_gain and not metric.baseline:
        raise Refusal(
            f"min_gain is a gain on the best so far. Give the metric of {name} a baseline."
        )
    if metric and metric.baseline and (node.questions or node.min_depth):
        raise Refusal(f"{name} has a baseline, so it takes no questions and no min_depth.")
    if metric:
        with refusals_at(f"min_gain of {name}"):
            metric.gain_needed(1)
    if node.change and (node.is_goal or node.is_check or node.exclusion_group):
        raise Refusal(f"{name} is a change to a baseline, so it can be no goal, check or answer.")
    _check_constraints(node)


def _check_constraints(node: Node) -> None:
    if node.constraints and not node.metrics:
        raise Refusal(f"Only a goal with a metric has constraints. Give {node.id!r} one.")
    for each in node.constraints:
        place = f"The constraint of {node.id!r} on {each.name!r}"
        stated = [m.unit for m in node.metrics if m.name == each.name and m.unit]
        stated = stated or list(filter(None, [unit_in_name(each.name)]))
        stated += (c.unit for c in node.constraints if c.name == each.name and c.unit)
        if len(units := {read_unit(unit) or unit for unit in stated}) > 1:
            raise Refusal(f"{place} mixes the units {quoted(sorted(units))}. Write all in one.")
        limits = [(each.min, each.max), (each.min_ratio, each.max_ratio)]
        if limits == [(None, None)] * 2:
            raise Refusal(f"{place} has no limit. Give min, max, min_ratio or max_ratio.")
        if any(low is not None and high is not None and low > high for low, high in limits):
            raise Refusal(f"{place} allows nothing, as its lower limit is above its upper one.")
        if each.is_relative and not node.baseline:
            raise Refusal(f"{place} is a ratio to the baseline, but its metric has no baseline.")


def check_in_graph(store: Store, node: Node) -> None:
    if node.baseline:
        with refusals_at(f"baseline of {node.id!r}"):
            baseline = store.graph.node(node.baseline)
            if baseline.is_goal or baseline.is_check:
                raise Refusal(f"{baseline.id!r} is a goal or a check. Name a hypothesis.")


def check_baselines_stay(store: Store, leaving: Collection[str]) -> None:
    for each in campaigns(store):
        if each.baseline in leaving and each.goal.id not in leaving:
            raise Refusal(
                f"{each.baseline!r} is the baseline of {each.goal.id!r}. Give that goal another "
                "baseline first, or archive it too."
            )

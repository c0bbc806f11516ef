"""Reports how far each goal is from being met, for `get_goal_status` and the briefing."""

from collections.abc import Collection, Mapping
from dataclasses import asdict

from hypotree.commands.leasing import leased_ids
from hypotree.engine.weighing import question_named, weigh
from hypotree.evidence.best import only_ranks
from hypotree.model.beliefs import Belief, shown_status
from hypotree.model.evidence import LiveRecord
from hypotree.model.nodes import Constraint, Node, Status
from hypotree.model.text import clip
from hypotree.model.units import unit_in_name, with_unit
from hypotree.planning.budgets import Ledger
from hypotree.planning.diagnosing import GoalDiagnosis
from hypotree.planning.measurements import best_parent, front_of
from hypotree.planning.scope import is_met_within, scope_of
from hypotree.store.store import Store
from hypotree.views import improving
from hypotree.views.bounds import BUDGET, Json, first_that_fit, without_empty
from hypotree.views.causes import progress_view
from hypotree.views.delegation import tree_view
from hypotree.views.nodes import metric_view, ranges_view
from hypotree.views.weighing import APPROXIMATE, contradiction_views, leader_view

_ID_LIST_BUDGET = 1500
_MOST_IDS = 100
_TREE_BUDGET = 10_000


def goal_status(store: Store, goal_id: str | None) -> Json:
    scope = scope_of(store, goal_id)
    goals = [store.beliefs.get(goal_id)] if goal_id else store.beliefs.goals()
    met = sum(goal.status is Status.VERIFIED for goal in goals)
    ledger = Ledger(store)
    shares = tree_view(store, ledger, goal_id)
    shown_shares = first_that_fit(shares, _TREE_BUDGET)
    entries = first_that_fit(
        (_entry(store, ledger, goal) for goal in goals),
        BUDGET - _TREE_BUDGET if shares else BUDGET,
    )
    tally = store.beliefs.tally(scope.ids)
    breakdown = {status: count for status, count, *_ in tally}
    leased = store.beliefs.of([node_id for node_id in leased_ids(store) if node_id in scope])
    for belief in leased.values():
        shown = shown_status(belief, leased)
        breakdown[belief.status] -= 1
        breakdown[shown] = breakdown.get(shown, 0) + 1
    offered, stale, at_ceiling = (sum(row[column] for row in tally) for column in (2, 3, 4))
    unwired = _unwired(store) if goals else []
    shown_unwired = first_that_fit(unwired, _ID_LIST_BUDGET)
    return {
        "goals": entries,
        "all_met": bool(goals) and met == len(goals),
        "goals_met_count": met,
        "goals_total_count": len(goals),
        "frontier_size": offered - sum(b.offered_depth is not None for b in leased.values()),
        "total_nodes": sum(breakdown.values()),
        "status_breakdown": {status: count for status, count in breakdown.items() if count},
        "stale_beliefs": stale,
        "unwired_confirmations": shown_unwired,
        "ceiling_settled": at_ceiling,
    } | without_empty(
        {
            "more_unwired": len(unwired) - len(shown_unwired) or None,
            "delegation": shown_shares,
            "more_delegation": len(shares) - len(shown_shares) or None,
        }
    )


def _budget(ledger: Ledger, goal: Node) -> Json:
    """What a goal may still spend itself. For a goal in a tree, `delegation` has the details."""
    ledger.include(goal)
    if goal.id not in ledger.accounts:
        return {}
    left = ledger.paying_for(goal.id).left
    return {} if left is None else {"budget_left": left}


def search_standing(store: Store, goal_id: str, answer_ids: Collection[str] | None) -> Json:
    """A search goal's entry in `goal_status`, as if it had only these answers."""
    return _goal(store, store.graph.goal(goal_id), store.beliefs.get(goal_id), answer_ids)


def _entry(store: Store, ledger: Ledger, belief: Belief) -> Json:
    goal = store.graph.node(belief.node_id)
    entry = _goal(store, goal, belief) | _budget(ledger, goal)
    if not (goal.is_search and entry.get("experiments")):
        return entry
    from hypotree.views.effects import effects_in_brief  # numpy is slow to import

    return entry | {"effects": effects_in_brief(store, goal)}


def _goal(
    store: Store, node: Node, belief: Belief, answer_ids: Collection[str] | None = None
) -> Json:
    kinds = store.beliefs.kinds_of_parent(node.id)
    inputs = {marks: count for marks, count in kinds.items() if _feeds(marks.split())}
    met = is_met_within(store, belief, answer_ids)
    pending = {marks: count for marks, count in inputs.items() if "delivers" not in marks.split()}
    pending_ids = [] if met else store.beliefs.parents_of_kind(node.id, pending, _MOST_IDS)
    delivering = inputs.keys() - pending.keys()
    met_by = store.beliefs.parents_of_kind(node.id, delivering, _MOST_IDS) if met else []
    blocked_reason = None
    if not met:
        unreachable = store.beliefs.marked("unreachable", [node.id])
        waiting = "pending_dependencies" if inputs else "no_parents"
        waiting = (
            "searching" if node.is_search or node.weighed_questions or node.baseline else waiting
        )
        blocked_reason = "unreachable" if unreachable else waiting
    limits = map(_limit_in_words, node.constraints)
    return {
        "node_id": node.id,
        "statement": clip(node.statement),
        "target_metric": node.target_metric,
        "posterior_mean": belief.posterior_mean,
        "status": belief.status,
        "met": met,
        "parents_total": sum(inputs.values()),
        "parents_verified": sum(inputs.values()) - sum(pending.values()),
        "pending_parent_ids": first_that_fit(pending_ids, _ID_LIST_BUDGET),
        "blocked_reason": blocked_reason,
        **without_empty({"met_by": first_that_fit(met_by, _ID_LIST_BUDGET)}),
        **without_empty({"constraints": first_that_fit(limits, _ID_LIST_BUDGET)}),
    } | _with_logged_unit(store, _found(store, node, answer_ids))


def _with_logged_unit(store: Store, found: Json) -> Json:
    """A metric that states no unit has the one that a run of its best result logged."""
    metric, best = found.get("metric"), found.get("best")
    if not (metric and best) or "unit" in metric or unit_in_name(metric["name"]):
        return found
    records = store.records.live([best["node_id"]]).values()
    results = [logged for record in records for logged in LiveRecord.of(record).results]
    unit = store.lab.logged_unit(results, metric["name"])
    return found | {"metric": metric | without_empty({"unit": unit})}


def _limit_in_words(limit: Constraint) -> str:
    ratio = " times the baseline's"
    own = with_unit("", limit.unit)
    bounds = (">=", limit.min, own), ("<=", limit.max, own)
    ratios = (">=", limit.min_ratio, ratio), ("<=", limit.max_ratio, ratio)
    return " and ".join(
        f"{limit.name} {sign} {bound:.15g}{unit}"
        for sign, bound, unit in (*bounds, *ratios)
        if bound is not None
    )


def _found(store: Store, goal: Node, answer_ids: Collection[str] | None) -> Json:
    """What a goal of this kind has found so far."""
    if goal.diagnose:
        return progress_view(GoalDiagnosis(store, goal).progress())
    if goal.baseline:
        return {"metric": metric_view(goal)} | improving.progress_view(store, goal)
    if goal.objectives:
        return _front(store, goal) | (_search(store, goal, answer_ids) if goal.is_search else {})
    if goal.explains:
        return _explanation(store, goal)
    return _search(store, goal, answer_ids) if goal.is_search else _ranking(store, goal)


def _front(store: Store, goal: Node) -> Json:
    found = front_of(store, goal)
    shown = first_that_fit(({"node_id": i, "metrics": values} for i, values in found.items()), 8000)
    objectives = [{"name": each.name, "direction": each.direction} for each in goal.objectives]
    more = without_empty({"more_on_front": len(found) - len(shown) or None})
    return {"objectives": objectives, "front": shown} | more


def _explanation(store: Store, goal: Node) -> Json:
    view = {"explains": goal.explains, "confidence": goal.confidence}
    if not (question := question_named(store, str(goal.explains))):
        return view
    weighing = weigh(store, question.ids)
    odds, best = weighing.odds(question), leader_view(weighing, question)
    return view | without_empty(
        {
            "explanation": best,
            "posterior_mean": best["probability"] if best["node_ids"] else None,
            "contradictions": contradiction_views(store, weighing)[:1],
            "note": None if odds.is_exact else APPROXIMATE,
        }
    )


def _ranking(store: Store, goal: Node) -> Json:
    """The metric and the best parent of a goal that has no target to meet."""
    if not (goal.metric and only_ranks(goal)):
        return {}
    best = best_parent(store, goal)
    return without_empty({"metric": metric_view(goal), "best": best and asdict(best)})


def _search(store: Store, goal: Node, answer_ids: Collection[str] | None) -> Json:
    from hypotree.planning.search.searcher import Searcher  # numpy is slow to import

    search = Searcher(store, goal, answer_ids=answer_ids)
    best = search.best()
    return without_empty(
        {
            "questions": first_that_fit(goal.questions, _ID_LIST_BUDGET),
            "ranges": dict(first_that_fit(ranges_view(goal).items(), _ID_LIST_BUDGET)),
            "metric": metric_view(goal),
            "experiments": search.state.spent,
            "budget": goal.budget,
            "best": best and asdict(best),
        }
    )


def _feeds(marks: list[str]) -> bool:
    return "depends" in marks or "alternative" in marks


def _unwired(store: Store) -> list[str]:
    """The verified nodes that lead to no goal."""
    verified = store.beliefs.verified_without_a_goal()
    below = store.graph.edges_below(verified)
    parents: dict[str, list[str]] = {}
    for edge in below:
        parents.setdefault(edge.dst, []).append(edge.src)
    ends = {edge.dst for edge in below}
    wired = {goal.node_id for goal in store.beliefs.goals()}.union(store.beliefs.feeding(ends))
    fresh = list(wired)
    while fresh:
        for parent in parents.pop(fresh.pop(), ()):
            wired.add(parent)
            fresh.append(parent)
    return [node_id for node_id in verified if node_id not in wired]


def searched_goal(store: Store, assignment: Mapping[str, str], config: Json) -> Node | None:
    """The search that hands out exactly these answers and settings."""
    for goal in store.graph.nodes(store.graph.search_goals()).values():
        on, ranges = goal.switched_on(assignment), goal.ranges or {}
        if goal.metrics and {*on} == {*assignment, *(name for name in config if name in ranges)}:
            return goal
    return None

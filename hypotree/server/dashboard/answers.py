"""What the page opens on: for each goal, what was found, how sure that is, and what comes next.

It only gathers what `status`, `weigh`, `results` and `effects` show, so that the two cannot differ.
"""

from collections.abc import Iterator

from hypotree.model.nodes import Node, Steering
from hypotree.model.text import clip
from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.diagnosis.causes import Narrowing
from hypotree.planning.diagnosis.results import Results
from hypotree.planning.planner import next_step
from hypotree.planning.steps import Done, Target
from hypotree.server.dashboard import figures
from hypotree.store.store import Store
from hypotree.views.bounds import Json, without_empty
from hypotree.views.conflicts import conflict_view, contradictions, explanations
from hypotree.views.goals import goal_status
from hypotree.views.steps import describe_target, ending_for_people
from hypotree.views.uncounted import uncounted_on

_MOST_WITH_FIGURES = 12
_MOST_CONFLICTS = 50
_MOST_UNCOUNTED = 500


def answers(store: Store) -> Json:
    status = goal_status(store, None)
    goals = store.graph.nodes([entry["node_id"] for entry in status["goals"]])
    cards = [
        _goal_card(store, goals[entry["node_id"]], entry, is_whole=place < _MOST_WITH_FIGURES)
        for place, entry in enumerate(status["goals"])
    ]
    explained = {goal.explains for goal in goals.values()}
    cards += (
        {"explanation": figures.explanation(store, question)}
        for question in figures.weighed_questions(store)[:_MOST_WITH_FIGURES]
        if question not in explained
    )
    failures = conflicts(store)
    narrowing = Narrowing(Results(store)) if failures else None
    if narrowing and not any(goal.diagnose for goal in goals.values()):
        found = explanations(narrowing, failures)
        if "causes" in found or not goals:
            cards.append({"causes": figures.causes_found(store, narrowing, {"causes": []} | found)})
    return {
        "cards": cards,
        "more_goals": status["goals_total_count"] - len(goals),
        "next": None if goals else _next(store, None),
        "conflicts": _conflicts(store, narrowing, failures),
        "delegation": status.get("delegation", []),
        "uncounted": [
            each.view() | {"sentence": each.sentence}
            for each in uncounted_on(store)[:_MOST_UNCOUNTED]
        ],
        "held": list(_held(store)),
    }


def _goal_card(store: Store, goal: Node, status: Json, *, is_whole: bool) -> Json:
    card: Json = {"goal": status}
    if not is_whole:
        return card
    if goal.explains:
        card["explanation"] = figures.explanation(store, goal.explains)
    elif goal.diagnose:
        card["causes"] = figures.diagnosis(store, goal, status)
    elif goal.baseline:
        card["baseline"] = figures.baseline(store, goal)
    elif goal.is_search or goal.metrics:
        card["search"] = figures.search(store, goal, status)
    # Changes to a baseline are the user's own ideas.
    is_asked = not (status["met"] or (goal.baseline and not card["baseline"]["is_waiting"]))
    return without_empty(card | {"next": is_asked and _next(store, goal.id)})


def _next(store: Store, goal_id: str | None) -> Json:
    from numpy.random import default_rng  # numpy is slow to import

    # A generator of its own: looking again gives the same advice, and disturbs no seeded run.
    step = next_step(store, goal_id, default_rng(0), 1)
    if not isinstance(step, Done):
        return _target(store, step[0])
    words = ending_for_people(step, with_best=False)
    if request := step.request:
        members = list(request.members)
        result = {"parent_ids": members, "depth": request.depth}
        return {"node_ids": members, "why": words, "result": result}
    return {"why": words, "is_over": step.reason.is_final}


def _target(store: Store, target: Target) -> Json:
    """`result` is what a supposed result on it starts from."""
    why, depth = describe_target(target), {"depth": target.min_depth}
    if target.node_id:
        node = store.graph.node(target.node_id)
        return {
            "node_ids": [node.id],
            "statement": clip(node.statement),
            "why": why,
            "result": {"node_id": node.id} | depth,
        }
    members = list(target.assignment.values())
    subject = {"parent_ids": members} if members[1:] else {"node_id": next(iter(members), None)}
    result = None if target.values else subject | depth
    return {"node_ids": members, "values": dict(target.values), "why": why, "result": result}


def _conflicts(store: Store, narrowing: Narrowing | None, failures: list[Conflict]) -> Json:
    found = [conflict for conflict in failures if conflict.is_open]
    shown = [conflict_view(store, narrowing, c) for c in found[:_MOST_CONFLICTS] if narrowing]
    contested = contradictions(store)
    shown += ({"source_node_id": each["node_id"], **each} for each in contested[:_MOST_CONFLICTS])
    return {"shown": shown, "total": len(found) + len(contested)}


def _held(store: Store) -> Iterator[Json]:
    """What is pinned, paused or leased."""
    for node_id, mode in store.steering.all().items():
        if mode is not Steering.NORMAL:
            yield {"node_id": node_id, "how": mode}
    for lease in store.leases.active():
        yield {
            "node_id": lease.node_id,
            "how": "leased",
            "by": lease.owner,
            "until": lease.expires_at,
        }

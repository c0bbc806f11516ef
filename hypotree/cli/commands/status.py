"""`hypotree status`: shows the goals, what is verified, open conflicts and leases."""

import math

from hypotree.cli.badges import marked, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf, GoalId
from hypotree.cli.steps import (
    best_in_words,
    improvement_in_words,
    show_causes,
    show_how_to_begin,
    show_search,
)
from hypotree.cli.terminal import Part, note, show, show_columns, show_heading, show_json, text
from hypotree.model.nodes import Status
from hypotree.model.text import count_of, quoted
from hypotree.views.bounds import Json
from hypotree.views.results import number
from hypotree.views.weighing import describe_leader

_MOST_VERIFIED = 10
_MOST_CONFLICTS = 10


def status(
    client: Client, goal_id: GoalId = None, as_of: AsOf = None, as_json: AsJson = False
) -> None:
    """Show the goals, what is verified, open conflicts and leases."""
    client.rewind(as_of)
    progress = client.ask("get_goal_status", goal_id=goal_id).result
    clashes = client.ask("get_conflicts").result
    claims = client.ask("get_active_claims").result
    if as_json:
        show_json(progress | {"contradictions": []} | clashes | {"claims": claims})
        return
    if not progress["total_nodes"]:
        show_how_to_begin(client)
        return
    _show_counts(progress)
    _show_goals(progress)
    if not goal_id:
        _show_verified(client)
    show_causes(clashes)
    _show_conflicts(client, clashes)
    _show_claims(claims)


def _show_counts(progress: Json) -> None:
    breakdown = progress["status_breakdown"]
    counts = [text(f"{breakdown[s]} ", status_name(s)) for s in Status if s in breakdown]
    show(
        (count_of(progress["total_nodes"], "node"), "bold"),
        ": ",
        text(", ").join(counts),
        f". {progress['frontier_size']} ready to test.",
    )
    if stale := progress["stale_beliefs"]:
        show((f"The code has moved on since {count_of(stale, 'node')} passed.", "yellow"))


def _show_goals(progress: Json) -> None:
    if not progress["goals"]:
        return
    show_heading(f"Goals: {progress['goals_met_count']} of {progress['goals_total_count']} met")
    for goal in progress["goals"]:
        statement = unless_repeated(goal["statement"], goal["node_id"])
        show(statement, lead=text("  ", marked(goal["node_id"], goal["status"]), "  "))
        for limit in goal.get("constraints", ()):
            show(f"Within: {limit}", lead="    ")
        for entry in goal.get("front", ()):
            values = ", ".join(
                f"{name} {number(value)}" for name, value in entry["metrics"].items()
            )
            show(f"On the front: {entry['node_id']} ({values})", lead="    ")
        if more := goal.get("more_on_front"):
            show(f"{more} more on the front", lead="    ")
        if "baseline" in goal:
            best = improvement_in_words(goal["best"]) if "best" in goal else "none yet"
            tried = count_of(goal["changes_tried"], "change")
            show(f"Best after {tried}: {best}", lead="    ")
        elif "questions" in goal or "ranges" in goal:
            show_search(goal, indent=4)
        elif "causes" in goal and goal.get("note"):
            show(goal["note"], lead="    ")
        elif found := goal.get("explanation"):
            names = " + ".join(found["node_ids"])
            show(describe_leader(found, names, goal["confidence"]), lead="    ")
        elif best := goal.get("best"):
            show(f"Best so far: {best['node_id']}, {best_in_words(goal)}", lead="    ")
        if not goal["met"] and goal["blocked_reason"] != "searching":
            show(_obstacle(goal), lead="    ")


def _obstacle(goal: Json) -> Part:
    if goal["blocked_reason"] == "unreachable":
        return ("unreachable: something that it needs is ruled out or missed its target", "red")
    if "metric" in goal and goal["metric"]["target"] is None and goal["parents_total"]:
        return ("it has no target, so it has a best and is never met", "dim")
    if pending := goal["pending_parent_ids"]:
        return (f"waits for {quoted(pending)}", "dim")
    return ("nothing is wired to it yet" if not goal["parents_total"] else "not met yet", "dim")


def _show_verified(client: Client) -> None:
    found = client.ask(
        "list_nodes", view="verified", order_by="verified_at", limit=_MOST_VERIFIED, format="json"
    ).result
    rows = [
        (marked(node["id"], node["status"]), unless_repeated(node["statement"], node["id"]))
        for node in found["nodes"]
        if not node.get("is_goal")
    ]
    if rows:
        show_heading("Verified")
        show_columns(rows, indent=2)
    if found["total"] > len(found["nodes"]):
        note(f"  There are more: {client.command('list', '--view', 'verified')}")


def _show_conflicts(client: Client, clashes: Json) -> None:
    """Show the open conflicts, except those that a minimal cause already accounts for."""
    unexplained = [conflict for conflict in clashes["conflicts"] if "minimal_ids" not in conflict]
    lines = [
        f"{conflict['source_node_id']} failed. "
        + (
            f"Suspects: {quoted(conflict['remaining_suspects'])}."
            if conflict["remaining_suspects"]
            else conflict["resolve_by"]
        )
        for conflict in unexplained[:_MOST_CONFLICTS]
    ] + [
        f"{each['node_id']} has opposite results. {each['resolve_by']}"
        for each in clashes.get("contradictions", ())
    ]
    lines += (each["resolve_by"] for each in clashes.get("impossible", ()))
    if lines:
        show_heading("Conflicts")
    for line in lines:
        show(line, lead=("  ? ", "yellow"))
    if len(unexplained) > _MOST_CONFLICTS:
        note(f"  There are more: {client.command('call', 'get_conflicts')}")


def _show_claims(claims: list[Json]) -> None:
    if claims:
        show_heading("Being tested")
    rows = [
        (
            marked(claim["node_id"], Status.IN_PROGRESS),
            (f"by {claim['owner']}, for {math.ceil(claim['expires_in_s'] / 60)} more min", "dim"),
        )
        for claim in claims
    ]
    show_columns(rows, indent=2)

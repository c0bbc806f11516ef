from typing import Annotated

from typer import BadParameter, Exit, Option

from hypotree.cli.badges import unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode, GoalId
from hypotree.cli.replies import show_as_json, show_changes
from hypotree.cli.steps import (
    record_command,
    show_how_to_begin,
    show_ways_on,
    subject_of,
    without_tool_talk,
)
from hypotree.cli.terminal import note, show, show_hint, show_raw
from hypotree.model.text import one_line
from hypotree.tools.targets import DEFAULT_LEASE_S, MOST_TARGETS
from hypotree.views.bounds import Json

_FINAL_REASONS = frozenset({"all_goals_met", "budget_spent", "empty_frontier"})


def run(
    client: Client,
    count: Annotated[
        int, Option("--count", "-n", min=1, max=MOST_TARGETS, metavar="N", help="Get up to N.")
    ] = 1,
    goal_id: GoalId = None,
    lease: Annotated[
        float, Option(metavar="SECONDS", help="How long others keep off it.")
    ] = DEFAULT_LEASE_S,
    dry_run: Annotated[bool, Option("--dry-run", help="Look without leasing.")] = False,
    ids: Annotated[
        bool, Option("--ids", help="Print only the ids of one experiment, one a line.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Say what to test next, and lease it to you.

    It exits with 0 when there is something to test, 3 when the work is over,
    and 4 when it waits for results or a change to the plan. So this loop ends:

      while ids=$(hypotree next --ids); do
        ./try $ids && result=pass || result=fail
        hypotree record $ids $result
      done
    """
    if ids and (as_json or count > 1):
        raise BadParameter("it goes with neither --json nor --count.", param_hint="--ids")
    reply = client.call(
        "get_next_targets", count=count, goal_id=goal_id, lease_ttl_s=lease, dry_run=dry_run
    )
    first = reply.result[0]
    if as_json:
        show_as_json(reply)
    elif ids:
        _show_ids(first)
    else:
        show_changes(reply)
        if subject_of(first):
            _show_experiments(client, reply.result)
        else:
            _show_why_not(client, first)
    if not subject_of(first):
        raise Exit(ExitCode.FINISHED if first["reason"] in _FINAL_REASONS else ExitCode.STUCK)


def _show_experiments(client: Client, steps: list[Json]) -> None:
    for index, step in enumerate(steps):
        subject, depth = subject_of(step), step["min_depth"]
        if index:
            show()
        show(
            "Test ",
            (" + ".join(subject), "bold"),
            " together" if len(subject) > 1 else "",
            f", at depth {depth} or more" if depth else "",
        )
        if statement := unless_repeated(step["statement"] or "", "+".join(subject)):
            show(statement, lead="  ")
        show((without_tool_talk(step["rationale"]), "dim"), lead="  ")
        metric = _metric_of(client, step)
        show_hint(
            f"Then record its {metric}, or end with fail or infra in place of --value"
            if metric
            else "Then record pass, fail, a score from 0 to 1, or infra if it could not run",
            record_command(client, subject, depth, as_value=bool(metric)),
        )


def _metric_of(client: Client, step: Json) -> str | None:
    """What the search that this combination belongs to measures."""
    questions = set(step.get("assignment", ()))
    with client.read() as store:
        goals = store.graph.nodes(store.graph.search_goals()).values()
    return next((g.metric.name for g in goals if g.metric and set(g.questions) == questions), None)


def _show_why_not(client: Client, done: Json) -> None:
    if (
        done["reason"] == "empty_frontier"
        and not client.call("get_goal_status").result["total_nodes"]
    ):
        show_how_to_begin(client)
        return
    style = "green" if done["reason"] == "all_goals_met" else ""
    show((without_tool_talk(done["rationale"]), style))
    show_ways_on(client, done["reason"], done["rationale"])


def _show_ids(step: Json) -> None:
    if not (subject := subject_of(step)):
        note(without_tool_talk(step["rationale"]))
        return
    show_raw("\n".join(map(one_line, subject)))
    if depth := step["min_depth"]:
        note(f"This needs a deeper test. Record it with --depth {depth} or more.")

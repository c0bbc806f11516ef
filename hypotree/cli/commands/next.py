"""`hypotree next`: says what to test next, or why there is nothing."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Context, Exit, Option

from hypotree.cli.badges import unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, ExitCode, GoalId
from hypotree.cli.replies import show_as_json, show_changes
from hypotree.cli.steps import record_command, show_how_to_begin, subject_of
from hypotree.cli.terminal import note, show, show_hint, show_raw
from hypotree.model.text import count_of, one_line, quoted
from hypotree.planning.steps import Done, DoneKind, DoneReason
from hypotree.project import tables
from hypotree.tools.targets import DEFAULT_LEASE_S, MOST_TARGETS, NextStep, TakeNextStep
from hypotree.transfer.batch_sheets import SHEET_LEASE_S, Batch, TakeBatch, fully_booked_goal
from hypotree.views.bounds import Json
from hypotree.views.goals import searched_goal
from hypotree.views.improving import improved_goal
from hypotree.views.steps import commands_for, describe_target, ending_for_people


def run(
    client: Client,
    context: Context,
    count: Annotated[
        int, Option("--count", "-n", min=1, max=MOST_TARGETS, metavar="N", help="Get up to N.")
    ] = 1,
    goal_id: GoalId = None,
    lease: Annotated[
        float,
        Option(metavar="SECONDS", help="How long others keep off it. For a sheet, a week."),
    ] = DEFAULT_LEASE_S,
    dry_run: Annotated[bool, Option("--dry-run", help="Look without leasing.")] = False,
    ids: Annotated[
        bool, Option("--ids", help="Print only the ids of one experiment, one a line.")
    ] = False,
    as_csv: Annotated[bool, Option("--csv", help="Print a sheet to fill in and import.")] = False,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write that sheet to a new .csv or .xlsx."),
    ] = None,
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
    is_sheet = as_csv or output is not None
    if is_sheet and (as_json or ids):
        raise BadParameter("a sheet goes with neither --json nor --ids.", param_hint="--csv")
    if is_sheet and (source := context.get_parameter_source("lease")) and source.name == "DEFAULT":
        lease = SHEET_LEASE_S
    arguments = {"count": count, "goal_id": goal_id, "lease_ttl_s": lease, "dry_run": dry_run}
    if is_sheet:
        reply = client.call(TakeBatch, **arguments, path=output)
    else:
        reply = client.call(TakeNextStep, **arguments)
    taken: NextStep = reply.result
    ending = taken.step if isinstance(taken.step, Done) and not taken.step.request else None
    if as_json:
        show_as_json(replace(reply, result=taken.entries))
    elif ids or is_sheet:
        with redirect_stdout(sys.stderr):  # A program reads stdout.
            show_changes(reply)
        if ending:
            note(ending_for_people(ending))
        elif is_sheet:
            _show_sheet(client, reply.result, output)
        else:
            _show_ids(taken.entries[0])
    else:
        show_changes(reply)
        if ending:
            _show_ending(client, ending)
        else:
            _show_experiments(client, taken)
    if ending:
        raise Exit(ExitCode.FINISHED if ending.reason.is_final else ExitCode.STUCK)
    if len(taken.entries) < count:
        why = _why_no_more(client, taken, goal_id, dry_run=dry_run)
        note(f"Only {len(taken.entries)} of {count}. {why}")


def _show_sheet(client: Client, batch: Batch, output: Path | None) -> None:
    if not output:
        show_raw(tables.as_csv(batch.sheet))
        return
    show(f"Wrote {count_of(len(batch.entries), 'experiment')} to ", (str(output), "bold"), ".")
    show_hint("Fill in what you have run, and then", client.command("import", str(output)))


def _why_no_more(client: Client, taken: NextStep, goal_id: str | None, *, dry_run: bool) -> str:
    """What the planner says now that the batch is leased."""
    if not (dry_run or isinstance(taken.step, Done)):
        step = client.call(TakeNextStep, goal_id=goal_id, dry_run=True).result.step
        if not isinstance(step, Done) or step.request:
            return "They are chosen in stages, so ask again for more."
        if step.kind is not DoneKind.RESULTS_AWAITED:
            return ending_for_people(step)
    if goal := client.view(fully_booked_goal, goal_id, len(taken.entries) if dry_run else 0):
        return f"The budget of {goal.budget} for {goal.id!r} has no room for more."
    return "All else is done, leased or ruled out, or waits for these results."


def _show_experiments(client: Client, taken: NextStep) -> None:
    if isinstance(taken.step, Done):
        purposes = [ending_for_people(taken.step)]
        missing: list[tuple[str, ...]] = [()]
    else:
        purposes = [describe_target(target) for target in taken.step]
        missing = [target.missing_metrics for target in taken.step]
    for index, (step, purpose) in enumerate(zip(taken.entries, purposes, strict=True)):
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
        show((purpose, "dim"), lead="  ")
        if outcomes := step.get("outcomes"):
            command = record_command(client, subject, depth, result=outcomes[0])
            show_hint(f"Then record its outcome, one of {quoted(outcomes, limit=20)}", command)
            continue
        goal = client.view(searched_goal, step.get("assignment", {}), step.get("config", {}))
        goal = goal or client.view(improved_goal, step["node_id"])
        names = [name for name in missing[index] if name != "success"]
        if not names and goal and (goal.objectives or goal.constraints):
            names = [*(m.name for m in goal.metrics), *(c.name for c in goal.constraints)]
        if names:
            command = record_command(client, subject, depth, metrics=list(dict.fromkeys(names)))
            show_hint("Then record it", command)
            continue
        metric = goal and goal.metric and goal.metric.name
        show_hint(
            f"Then record its {metric}, or end with fail or infra in place of --value"
            if metric
            else "Then record pass, fail, a score from 0 to 1, or infra if it could not run",
            record_command(client, subject, depth, as_value=bool(metric)),
        )


def _show_ending(client: Client, done: Done) -> None:
    if (
        done.kind is DoneKind.NOTHING_LEFT
        and not client.call("get_goal_status").result["total_nodes"]
    ):
        show_how_to_begin(client)
        return
    show((ending_for_people(done), "green" if done.reason is DoneReason.ALL_GOALS_MET else ""))
    for hint in commands_for(done):
        show_hint(hint.purpose, client.command(*hint.words))


def _show_ids(step: Json) -> None:
    show_raw("\n".join(map(one_line, subject_of(step))))
    if depth := step["min_depth"]:
        note(f"This needs a deeper test. Record it with --depth {depth} or more.")

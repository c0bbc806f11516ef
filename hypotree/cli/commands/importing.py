"""The import command, for past runs, an export, or the other hypotree package's store."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.badges import marked, status_name
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import MOST_LISTED, show_as_json, show_rest
from hypotree.cli.steps import improvement_in_words, show_causes, show_search
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint, text, warn
from hypotree.model.errors import Refusal
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import count_of, pasteable
from hypotree.model.units import unit_in_name
from hypotree.project.tables import read_table
from hypotree.tools.reply import Reply
from hypotree.transfer import whole_logs
from hypotree.transfer.file_kinds import FileKind, kind_of
from hypotree.transfer.past_runs.columns import Role
from hypotree.transfer.past_runs.importing import ImportRuns
from hypotree.transfer.past_runs.json_runs import read_json_runs
from hypotree.transfer.peer_import import Disagreement, Moved
from hypotree.views.bounds import Json

_STANDARD_INPUT = Path("-")
_MOST_ANSWERS = 12
_ROLES_BY_TITLE = {
    "Result": [Role.RESULT],
    "Status": [Role.STATUS, Role.VERDICT],
    "Changes": [Role.DESCRIPTION],
    "Node": [Role.NODE],
    "Questions": [Role.QUESTION],
    "Ranges": [Role.RANGE],
    "Metrics": [Role.METRIC],
    "Labels": [Role.LABEL],
    "Row id": [Role.ID],
    "Duration": [Role.DURATION],
    "Notes": [Role.NOTES],
    "Ignored": [Role.BOOKKEEPING, Role.IGNORED],
    "Empty": [Role.EMPTY],
}


def import_file(
    client: Client,
    path: Annotated[
        Path, Argument(metavar="FILE", help="Runs as CSV, .xlsx or JSON; an export; a state.db.")
    ],
    result: Annotated[
        str | None, Option(metavar="COLUMN", help="It holds the result. Guessed if obvious.")
    ] = None,
    minimise: Annotated[
        list[str] | None,
        Option("--min", metavar="COLUMN", help="A result to lower. Adds a goal if none has it."),
    ] = None,
    maximise: Annotated[
        list[str] | None, Option("--max", metavar="COLUMN", help="A result to raise.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN,…", help="These are not questions.")
    ] = None,
    questions: Annotated[
        list[str] | None, Option("--question", metavar="COLUMN,…", help="These are questions.")
    ] = None,
    renames: Annotated[
        list[str] | None,
        Option("--column", metavar="HEADING=NAME", help="Read a column under the plan's name."),
    ] = None,
    pass_if: Annotated[
        list[str] | None, Option(metavar="WORD,…", help="Results that mean a pass.")
    ] = None,
    fail_if: Annotated[
        list[str] | None, Option(metavar="WORD,…", help="Results that mean a failure.")
    ] = None,
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show how the runs are read, and change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Load past runs from a table, or fill an empty workspace from an export.

    It is all or nothing. An export may come on standard input, as -. The
    state.db of the other package called hypotree fills an empty workspace too.

    In a table, one column is the result: a metric's value, a score from 0 to 1,
    or words such as pass and fail. Others are questions. Exports of Optuna,
    MLflow, W&B and hyperfine need no editing. Importing a row again changes
    nothing.

      level,cache,result
      6,on,pass
      9,off,fail
    """
    options = {
        "result": result,
        "minimise": minimise,
        "maximise": maximise,
        "ignore": ignore,
        "questions": questions,
        "renames": renames,
        "pass_if": pass_if,
        "fail_if": fail_if,
        "dry_run": dry_run,
    }
    match kind := FileKind.JSON if path == _STANDARD_INPUT else kind_of(path):
        case FileKind.TABLE | FileKind.JSON_RUNS:
            table = read_table(path, sheet) if kind is FileKind.TABLE else read_json_runs(path)
            reply = client.run(ImportRuns.parse({"table": table, **options}))
            if as_json:
                show_as_json(reply)
            else:
                _show_runs(client, path, reply)
        case FileKind.JSON | FileKind.SQLITE if sheet or any(options.values()):
            raise Refusal(
                f"{path} is not a table of runs. Leave out --dry-run and the options about columns."
            )
        case FileKind.JSON:
            _import_export(client, path, as_json=as_json)
        case FileKind.SQLITE:
            _import_peer_store(client, path, as_json=as_json)
        case _:
            raise Refusal(f"{path} is {kind}, and cannot be imported. Save the runs as CSV.")


def _show_runs(client: Client, path: Path, reply: Reply) -> None:
    done = reply.result
    is_dry_run, corrected = done.get("dry_run"), len(done["replaced"])
    known = done["rows"] - done["imported"] - corrected
    others = {
        "had been imported before": known,
        "would be corrected" if is_dry_run else "corrected": corrected,
        "skipped as not yet run": done["not_run"],
    }
    show(
        f"{'Would import' if is_dry_run else 'Imported'} {count_of(done['imported'], 'run')} from ",
        (str(path), "bold"),
        *(f"; {count} {words}" for words, count in others.items() if count),
        ".",
    )
    rows = _how_it_was_read(done)
    show_columns([((label, "dim"), value) for label, value in rows.items() if value], indent=2)
    if extras := done["extra_columns"]:
        options = (word for column in extras[:_MOST_ANSWERS] for word in ("--question", column))
        show_hint("To make any of these a question, add", pasteable(options))
    for warning in reply.warnings:
        warn(warning)
    if is_dry_run:
        return
    for goal in client.ask("get_goal_status").result["goals"]:
        if "baseline" in goal and "best" in goal:
            show_heading(goal["statement"])
            tried = count_of(goal["changes_tried"], "change")
            show(f"Best after {tried}: {improvement_in_words(goal['best'])}", lead="  ")
        elif goal.get("experiments"):
            show_heading(goal["statement"])
            show_search(goal, indent=2)
    if done["outcomes"]["failed"]:
        show_causes(client.ask("get_conflicts").result)


def _how_it_was_read(done: Json) -> dict[str, str]:
    """Every column under its role, and then what was added and what was skipped."""
    rows = {
        title: ", ".join(_column_in_words(c) for c in done["columns"] if c["role"] in roles)
        for title, roles in _ROLES_BY_TITLE.items()
    }
    if outcomes := sorted(done["outcomes"].items()):
        rows["Result"] += ": " + ", ".join(f"{count} {kind}" for kind, count in outcomes)
    added = done["added"]
    listed = ", ".join(added[:_MOST_ANSWERS]) + ", …" * (len(added) > _MOST_ANSWERS)
    return rows | {
        "Added": added and f"{count_of(len(added), 'answer')}: {listed}",
        "Skipped": ", ".join(f"line {line}" for line in done["skipped_lines"]),
    }


def _column_in_words(column: Json) -> str:
    heading, unit = column["column"], column.get("unit")
    words = f"{heading} → {column['name']}" if column.get("name", heading) != heading else heading
    if written := column.get("converted_from"):
        return f"{words} (from {written} to {unit})"
    return f"{words} (in {unit})" if unit and unit != unit_in_name(heading) else str(words)


def _import_export(client: Client, path: Path, *, as_json: bool) -> None:
    name = "standard input" if path == _STANDARD_INPUT else str(path)
    try:
        content = sys.stdin.buffer.read() if path == _STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise Refusal(f"{name} cannot be read: {error.strerror}.") from error
    done, warnings = whole_logs.import_export(client.workspace, client.caller, content, name)
    if as_json:
        show_as_json(Reply(asdict(done), [], warnings))
        return
    amounts = f"{count_of(done.events, 'event')} and {count_of(done.nodes, 'node')}"
    show(f"Imported {amounts} from ", (name, "bold"), ".")
    for warning in warnings:
        warn(warning)


def _import_peer_store(client: Client, path: Path, *, as_json: bool) -> None:
    moved, warnings = whole_logs.import_peer_store(client.workspace, client.caller, path)
    if as_json:
        show_as_json(Reply(asdict(moved), [], warnings))
        return
    _show_moved(path, moved)
    _show_disagreements(client, moved.disagreements)
    for warning in warnings:
        warn(warning)


def _show_moved(path: Path, moved: Moved) -> None:
    amounts = {"node": moved.nodes, "edge": moved.edges, "result": moved.results}
    listed = ", ".join(count_of(number, noun) for noun, number in amounts.items())
    show(f"Imported {listed} from ", (str(path), "bold"), ", which is unchanged.")
    if moved.overrides:
        show_heading("Taken to have been set by hand")
        rows = [
            (each.node_id, status_name(each.status), (each.reason, "dim"))
            for each in moved.overrides[:MOST_LISTED]
        ]
        show_columns(rows, indent=2)
        show_rest(moved.overrides)


def _show_disagreements(client: Client, disagreements: list[Disagreement]) -> None:
    if not disagreements:
        show("Every node has the same status here as there.")
        return
    show_heading("Concluded otherwise here")
    # All of them, as they cannot be asked for again.
    rows = [
        (
            marked(each.node_id, each.ours),
            text((f"{each.theirs} → ", "dim"), status_name(each.ours)),
            (_both_reasons(each), "dim"),
        )
        for each in disagreements
    ]
    show_columns(rows, indent=2)
    show_hint("To see why a node has its status", client.command("why", "NODE"))


def _both_reasons(each: Disagreement) -> str:
    reasons = {"here": reason_in_words(each.our_reason), "there": each.their_reason}
    return "; ".join(f"{side}: {reason}" for side, reason in reasons.items() if reason)

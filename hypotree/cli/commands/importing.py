"""The import command, for past runs, an export, or the other hypotree package's store."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.badges import marked, reason_in_words, status_name
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import MOST_LISTED, show_as_json, show_rest
from hypotree.cli.steps import show_causes, show_search
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint, text, warn
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.project.tables import read_table
from hypotree.tools.reply import Reply
from hypotree.transfer import whole_logs
from hypotree.transfer.file_kinds import FileKind, kind_of
from hypotree.transfer.past_runs.importing import ImportRuns
from hypotree.transfer.peer_import import Disagreement, Moved

_STANDARD_INPUT = Path("-")


def import_file(
    client: Client,
    path: Annotated[Path, Argument(metavar="FILE", help="A CSV file, an export or a state.db.")],
    result: Annotated[
        str | None, Option(metavar="COLUMN", help="It holds the result. Guessed if obvious.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN,…", help="These are not questions.")
    ] = None,
    pass_if: Annotated[
        list[str] | None, Option(metavar="WORD,…", help="Results that mean a pass.")
    ] = None,
    fail_if: Annotated[
        list[str] | None, Option(metavar="WORD,…", help="Results that mean a failure.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Load past runs from CSV, or fill an empty workspace from an export.

    It is all or nothing. An export may come on standard input, as -. The
    state.db of the other package called hypotree fills an empty workspace too.

    In CSV, one column is the result: a metric's value, a score from 0 to 1, or
    words such as pass and fail. The others are questions. Importing a row again
    changes nothing.

      level,cache,result
      6,on,pass
      9,off,fail
    """
    options = {"result": result, "ignore": ignore, "pass_if": pass_if, "fail_if": fail_if}
    match FileKind.JSON if path == _STANDARD_INPUT else kind_of(path):
        case FileKind.TABLE:
            reply = client.run(ImportRuns.parse({"table": read_table(path), **options}))
            if as_json:
                show_as_json(reply)
            else:
                _show_runs(client, path, reply)
        case FileKind.JSON | FileKind.SQLITE if any(options.values()):
            raise Refusal(f"{path} is not a table of runs. Leave out the options about columns.")
        case FileKind.JSON:
            _import_export(client, path, as_json=as_json)
        case FileKind.SQLITE:
            _import_peer_store(client, path, as_json=as_json)
        case kind:
            raise Refusal(f"{path} is {kind}, and cannot be imported. Save the runs as CSV.")


def _show_runs(client: Client, path: Path, reply: Reply) -> None:
    done = reply.result
    known = done["rows"] - done["imported"]
    show(
        f"Imported {count_of(done['imported'], 'run')} from ",
        (str(path), "bold"),
        f"; {known} had been imported before." if known else ".",
    )
    outcomes = ", ".join(f"{count} {kind}" for kind, count in sorted(done["outcomes"].items()))
    rows = {
        "Result": f"{done['result_column']}: {outcomes}",
        "Questions": ", ".join(done["questions"]),
        "Added": done["added"] and count_of(len(done["added"]), "answer"),
        "Ignored": ", ".join(done["ignored_columns"]),
        "Skipped": ", ".join(f"line {line}" for line in done["skipped_lines"]),
    }
    show_columns([((label, "dim"), value) for label, value in rows.items() if value], indent=2)
    for warning in reply.warnings:
        warn(warning)
    for goal in client.ask("get_goal_status").result["goals"]:
        if goal.get("experiments"):
            show_heading(goal["statement"])
            show_search(goal, indent=2)
    if done["outcomes"]["failed"]:
        show_causes(client.ask("get_conflicts").result)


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
    show_hint("For the grounds of one", client.command("why", "NODE"))


def _both_reasons(each: Disagreement) -> str:
    reasons = {"here": reason_in_words(each.our_reason), "there": each.their_reason}
    return "; ".join(f"{side}: {reason}" for side, reason in reasons.items() if reason)

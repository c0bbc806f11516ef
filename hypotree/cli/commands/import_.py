from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json
from hypotree.cli.steps import show_causes, show_search
from hypotree.cli.terminal import show, show_columns, show_heading, warn
from hypotree.cli.whole_imports import STANDARD_INPUT, import_export, import_peer_store
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.tools.reply import Reply
from hypotree.transfer.file_kinds import FileKind, kind_of
from hypotree.transfer.past_runs.importing import ImportRuns
from hypotree.transfer.past_runs.table import read_table


def run(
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
    match FileKind.JSON if path == STANDARD_INPUT else kind_of(path):
        case FileKind.TABLE:
            reply = client.run(ImportRuns.parse({"table": read_table(path), **options}))
            if as_json:
                show_as_json(reply)
            else:
                _show_runs(client, path, reply)
        case FileKind.JSON | FileKind.SQLITE if any(options.values()):
            raise Refusal(f"{path} is not a table of runs. Leave out the options about columns.")
        case FileKind.JSON:
            import_export(client, path, as_json=as_json)
        case FileKind.SQLITE:
            import_peer_store(client, path, as_json=as_json)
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

"""Commands that show what was learnt: results and effects."""

from math import ceil
from typing import Annotated

from typer import BadParameter, Option

from hypotree.cli.badges import status_name
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.terminal import Part, note, show, show_columns, show_json, show_raw
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.project import tables
from hypotree.views.bounds import Json
from hypotree.views.result_table import as_text, comparing_goal, result_table
from hypotree.views.results import number
from hypotree.views.steps import percent

Goal = Annotated[
    str | None, Option("--goal", metavar="ID", help="Needed if several goals compare results.")
]


def results(
    client: Client,
    goal_id: Goal = None,
    as_of: AsOf = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    as_json: AsJson = False,
) -> None:
    """List what was tried, with its settings, exact metrics and verdict."""
    if as_csv and as_json:
        raise BadParameter("choose one of them.", param_hint="--csv, --json")
    client.rewind(as_of)
    rows = client.view(result_table, goal_id).rows
    if as_json:
        show_json(rows)
    elif not rows:
        note("There are no results yet.")
    elif as_csv:
        show_raw(tables.as_csv([rows[0], *(map(as_text, row.values()) for row in rows)]))
    else:
        shown = [{key: cell for key, cell in row.items() if key != "best"} for row in rows]
        lines = [_line(row, is_best=full["best"]) for row, full in zip(shown, rows, strict=True)]
        show_columns([[*((heading, "bold") for heading in shown[0]), ""], *lines])


def _line(row: Json, *, is_best: bool) -> list[Part]:
    cells = (status_name(cell) if key == "status" else as_text(cell) for key, cell in row.items())
    return [*cells, ("best" if is_best else "", "bold green")]


def effects(
    client: Client,
    goal_id: Goal = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Another recorded number than the goal's.")
    ] = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Say how much each setting of a search mattered, and which values were good."""
    from hypotree.views.effects import effects_of  # numpy is slow to import

    client.rewind(as_of)
    if not (goal := client.view(comparing_goal, goal_id)):
        raise Refusal("No goal searches any settings, so there are no effects to show.")
    found = client.view(effects_of, goal, metric)
    if as_json:
        show_json(found)
        return
    if "note" in found:
        show(found["note"])
    else:
        scale = "the logarithm of " if "scale" in found else ""
        runs = count_of(found["runs"], "configuration")
        show(f"Shares of the variation in {scale}{found['metric']}, from {runs}:")
        for question in found["questions"]:
            _show_effect(question, found["metric"])
    if failed := found.get("failed"):
        show(f"This leaves out {count_of(failed, 'configuration')} that failed.")


def _show_effect(question: Json, metric: str) -> None:
    show()
    name = (question["name"], "bold")
    if "share" not in question:
        show(name, ": too few runs to tell")
    elif not question["clear"]:
        show(name, f": no clear effect (up to {ceil(question['interval'][1] * 100)}%)")
    else:
        low, high = map(percent, question["interval"])
        show(name, f": {percent(question['share'])} ({low} to {high})")
        show_columns([_answer(each, metric) for each in question["answers"]], indent=2)


def _answer(answer: Json, metric: str) -> tuple[Part, ...]:
    low, high = map(number, answer["interval"])
    chance = answer.get("chance_best", 0)
    remark = f"{percent(chance)} likely to be best" if chance >= 0.05 else ""
    return (
        as_text(answer["answer"]),
        f"{metric} {number(answer['mean'])}",
        (f"({low} to {high})", "dim"),
        "each run broke a constraint" if "breaks" in answer else remark,
    )

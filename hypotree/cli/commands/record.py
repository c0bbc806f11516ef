import math
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import outcome
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.terminal import show
from hypotree.views.bounds import Json

_RESULTS: dict[str, Json] = {
    "pass": {"success": 1},
    "fail": {"success": 0},
    "infra": {"evidence_kind": "infra"},
}


def _checked_result(result: str) -> str:
    if result.lower() in _RESULTS or 0 <= _number(result) <= 1:
        return result.lower()
    raise BadParameter(f"{result!r} is not pass, fail, infra or a score from 0 to 1.")


def run(
    client: Client,
    node_ids: Annotated[
        list[str], Argument(metavar="NODE", help="What was tested. Several are a combination.")
    ],
    result: Annotated[
        str,
        Argument(
            metavar="RESULT",
            help="pass, fail, a score from 0 to 1, or infra if it could not run.",
            # Checked first, or `record NODE` would be told that the node is missing.
            callback=_checked_result,
            is_eager=True,
        ),
    ],
    depth: Annotated[
        int, Option("--depth", "-d", min=0, metavar="N", help="How demanding the test was.")
    ] = 0,
    notes: Annotated[
        str | None, Option("--notes", "-m", metavar="TEXT", help="What you saw.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        Option("--metric", metavar="NAME=NUMBER", help="A measurement. Repeatable."),
    ] = None,
    source: Annotated[
        str | None, Option(metavar="REF", help="The log, URL or run that shows it.")
    ] = None,
    supersedes: Annotated[
        bool, Option("--supersedes", help="The subject has changed, so earlier results lapse.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Record a result, and show what follows from it.

    A fail refutes the node, and prunes all that rests on it. A score that is
    too low to pass only retires it.
    """
    measured = _RESULTS.get(result) or {"success": float(result)}
    reply = client.call(
        "record_evidence",
        **({"node_id": node_ids[0]} if len(node_ids) == 1 else {"parent_ids": node_ids}),
        **measured,
        depth=depth,
        notes=notes,
        metrics=dict(map(_metric, metrics)) if metrics else None,
        source_ref=source,
        supersedes=supersedes,
    )
    if as_json:
        show_as_json(reply)
        return
    show(
        f"Recorded result #{reply.result['evidence_id']}: ",
        (reply.result["node"]["id"], "bold"),
        " ",
        outcome(measured.get("success")),
    )
    show_effects(reply)


def _metric(given: str) -> tuple[str, float]:
    name, _, value = given.rpartition("=")
    if not name or not math.isfinite(number := _number(value)):
        raise BadParameter(f"{given!r} is not like seconds=1.5.", param_hint="--metric")
    return name, int(number) if number.is_integer() else number


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan

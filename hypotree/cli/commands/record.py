from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import outcome
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.results import RESULTS_IN_WORDS, Depth, Metrics, is_result, result_fields
from hypotree.cli.terminal import show


def _checked_result(result: str) -> str:
    if not is_result(result):
        raise BadParameter(f"{result!r} is not {RESULTS_IN_WORDS}.")
    return result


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
    depth: Depth = 0,
    notes: Annotated[
        str | None, Option("--notes", "-m", metavar="TEXT", help="What you saw.")
    ] = None,
    metrics: Metrics = None,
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
    measured = result_fields(node_ids, result, depth, metrics)
    reply = client.call(
        "record_evidence", **measured, notes=notes, source_ref=source, supersedes=supersedes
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

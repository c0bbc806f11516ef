from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from hypotree.cli.badges import measurement
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_effects
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal
from hypotree.model.evidence import Evidence


def run(
    client: Client,
    evidence_ids: Annotated[
        list[int] | None,
        Argument(metavar="RESULT", help="Their numbers, as log shows. Your newest by default."),
    ] = None,
    reason: Annotated[str, Option("--reason", "-m", metavar="TEXT", help="Why.")] = "",
    move_to: Annotated[
        str | None, Option(metavar="NODE", help="The node that the result belonged to.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take back a result, with all that followed from it.

    The log keeps both the result and its retraction.
    """
    results = _chosen(client, evidence_ids or [])
    ids = [evidence.id for evidence in results]
    reply = client.call("retract_evidence", evidence_ids=ids, reason=reason, move_to=move_to)
    if as_json:
        show_as_json(replace(reply, result={"evidence_ids": ids} | reply.result))
        return
    for evidence in results:
        show(
            f"{'Moved' if move_to else 'Retracted'} result #{evidence.id}: ",
            (evidence.node_id, "bold"),
            " ",
            measurement(evidence),
            f", to {move_to}" if move_to else "",
        )
    show_effects(reply)


def _chosen(client: Client, evidence_ids: list[int]) -> list[Evidence]:
    where = f"`{client.command('log')}` shows every result's number."
    with client.read() as store:
        for number in evidence_ids:
            if not 1 <= number <= store.records.last_id():
                raise Refusal(f"There is no result #{number}. {where}")
        if evidence_ids:
            return [store.records.get(number).evidence for number in sorted(set(evidence_ids))]
        if newest := store.records.newest_live(client.caller.author):
            return [newest.evidence]
    raise Refusal(f"{client.caller.author} has no result to undo. {where}")

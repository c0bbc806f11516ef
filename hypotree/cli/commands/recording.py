"""Commands that record results and vouch for them: record, undo, register, review and source."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import measurement
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_changes, show_effects, show_odds
from hypotree.cli.results import (
    RESULTS_IN_WORDS,
    Assumes,
    Depth,
    Metrics,
    Samples,
    Value,
    Where,
    has_no_result,
    is_result,
    raw_fields,
    result_fields,
)
from hypotree.cli.steps import show_verdict
from hypotree.cli.terminal import show
from hypotree.model.errors import Refusal, refusals_at
from hypotree.model.evidence import Evidence
from hypotree.model.lab import Judgement
from hypotree.project.files import digest_of_file, read_yaml
from hypotree.tools.lab import AttachSource, RegisterProtocol, ReviewEvidence
from hypotree.views.history import newest_result, results_by_id
from hypotree.views.nodes import is_check
from hypotree.views.ranking import place_of


def record(
    client: Client,
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="NODE RESULT",
            help="What was tested: several nodes are a combination. Then pass, fail, a score "
            "from 0 to 1, or infra if it could not run. For a check, its outcome.",
        ),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="NAME=VALUE",
            help="In place of NODE: a setting that you chose. Repeatable.",
        ),
    ] = None,
    value: Value = None,
    samples: Samples = None,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="With --failures, in place of RESULT.")
    ] = None,
    failures: Annotated[
        int | None, Option(min=0, metavar="N", help="How many of those runs failed.")
    ] = None,
    depth: Depth = 0,
    notes: Annotated[
        str | None, Option("--notes", "-m", metavar="TEXT", help="What you saw.")
    ] = None,
    metrics: Metrics = None,
    source_ref: Annotated[
        str | None, Option(metavar="REF", help="The log, URL or run that shows it.")
    ] = None,
    protocol: Annotated[
        str | None, Option(metavar="ID", help="The registered protocol that judges the value.")
    ] = None,
    supersedes: Annotated[
        bool, Option("--supersedes", help="The subject has changed, so earlier results lapse.")
    ] = False,
    assumes: Assumes = None,
    change: Annotated[
        str | None,
        Option(metavar="STATEMENT", help="What you changed since the best: keep it or not?"),
    ] = None,
    builds_on: Annotated[
        str | None, Option(metavar="NODE", help="What the change was made to, if not the best.")
    ] = None,
    goal_id: Annotated[
        str | None,
        Option("--goal", metavar="ID", help="For --change or --set, if there are several."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Record a result, and show what follows from it.

    A fail refutes the node, and prunes all that rests on it. A score that is
    too low to pass only retires it.
    """
    if not (words or change or settings):
        raise BadParameter("name what was tested, as in `record NODE pass`.", param_hint="NODE")
    words, outcome = words or [], None
    if (change or settings) and (not words or (len(words) == 1 and is_result(words[0]))):
        words = ["", *words]  # A change gets the next free id, and settings give their own.
    if words[1:] and words[-1] != "infra" and client.view(is_check, words[0]):
        words, outcome = words[:1], " ".join(words[1:])
    only_nodes = (outcome, runs) != (None, None) or has_no_result(words, value, samples, metrics)
    node_ids, result = (words, None) if only_nodes else _nodes_and_result(words)
    measured = result_fields(node_ids, result, depth, metrics)
    measured |= {"runs": runs, "failures": failures}
    measured |= raw_fields(value, samples) | {"protocol_id": protocol, "assumes": assumes}
    measured |= {"outcome": outcome, "statement": change, "builds_on": builds_on}
    measured |= {"goal_id": goal_id, "node_id": measured.get("node_id") or None}
    measured["config"] = dict(map(_setting, settings)) if settings else None
    reply = client.call(
        "record_evidence", **measured, notes=notes, source_ref=source_ref, supersedes=supersedes
    )
    if as_json:
        show_as_json(reply)
        return
    (evidence,) = client.view(results_by_id, [reply.result["evidence_id"]]).values()
    show(
        f"Recorded result #{reply.result['evidence_id']}: ",
        (evidence.node_id, "bold"),
        " ",
        measurement(evidence),
    )
    if "verdict" in reply.result:
        show_verdict(client, reply.result)
        show_changes(reply)
        return
    if evidence.success is None and (place := client.view(place_of, evidence.node_id)):
        show(f"It is {place}.", lead="  ")
    show_odds(reply)
    show_effects(reply)


def _setting(given: str) -> tuple[str, str]:
    name, equals, text = given.partition("=")
    if not (name and equals):
        raise BadParameter(f"{given!r} is not like lr=0.01.", param_hint="--set")
    return name, text


def _nodes_and_result(words: list[str]) -> tuple[list[str], str]:
    *node_ids, result = words
    if not is_result(result):
        raise BadParameter(
            f"{result!r} is not {RESULTS_IN_WORDS}. A metric's value goes after --value."
        )
    if not node_ids:
        raise BadParameter(f"name the NODE before its result, as in `record NODE {result}`.")
    return node_ids, result


def undo(
    client: Client,
    evidence_ids: Annotated[
        list[int] | None,
        Argument(metavar="RESULT", help="Their numbers, as log shows. Your newest by default."),
    ] = None,
    reason: Annotated[str, Option("--reason", "-m", metavar="TEXT", help="Why.")] = "",
    move_to: Annotated[
        str | None, Option(metavar="NODE", help="The node that the result belonged to.")
    ] = None,
    where: Where = None,
    as_json: AsJson = False,
) -> None:
    """Take back a result, with all that followed from it.

    The log keeps both the result and its retraction.
    """
    if where is not None:
        request = {"evidence_ids": evidence_ids, "where": where, "reason": reason}
        reply = client.call("retract_evidence", **request, move_to=move_to)
        (show_as_json if as_json else show_effects)(reply)
        return
    results = _results_to_undo(client, evidence_ids or [])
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


def _results_to_undo(client: Client, evidence_ids: list[int]) -> list[Evidence]:
    where = f"`{client.command('log')}` shows every result's number."
    if evidence_ids:
        found = client.view(results_by_id, evidence_ids)
        if unknown := [number for number in evidence_ids if number not in found]:
            raise Refusal(f"There is no result #{unknown[0]}. {where}")
        return list(found.values())
    if newest := client.view(newest_result, client.caller.author):
        return [newest]
    raise Refusal(f"{client.caller.author} has no result to undo. {where}")


def register(
    client: Client,
    path: Annotated[Path, Argument(metavar="PROTOCOL.yaml", help="How a node will be judged.")],
    as_json: AsJson = False,
) -> None:
    """Fix an experiment's criteria before you run it.

    The file has node_id, data, baseline, metric, passes_at and fails_at, and
    may list confounders and limits.
    """
    content = read_yaml(path)
    with refusals_at(str(path)):
        request = RegisterProtocol.parse(content)
    reply = client.run(request)
    if as_json:
        show_as_json(reply)
        return
    show(f"Registered protocol {reply.result['protocol_id']} for ", (request.node_id, "bold"))
    show((reply.result["criteria"], "dim"), lead="  ")
    show_changes(reply)


def review(
    client: Client,
    evidence_id: Annotated[int, Argument(metavar="RESULT", help="Its number, as log shows.")],
    judgement: Annotated[Judgement, Argument(metavar="JUDGEMENT", help="approved or rejected.")],
    notes: Annotated[str, Option("--notes", "-m", metavar="TEXT", help="What you checked.")] = "",
    as_json: AsJson = False,
) -> None:
    """Approve or reject another author's result.

    You are HYPOTREE_AGENT, or else the user who is logged in.
    """
    reply = client.run(
        ReviewEvidence.parse({"evidence_id": evidence_id, "judgement": judgement, "notes": notes})
    )
    if as_json:
        show_as_json(reply)
        return
    show(f"Result #{evidence_id} is {judgement} by {client.caller.author}")
    show_effects(reply)


def source(
    client: Client,
    evidence_id: Annotated[int, Argument(metavar="RESULT", help="Its number, as log shows.")],
    location: Annotated[str, Argument(metavar="FILE|URL", help="Where it comes from.")],
    sha256: Annotated[
        str | None, Option(metavar="HEX", help="The hash of a URL's content.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Attach a source to a result. A file is hashed; a URL is never fetched."""
    actual = digest_of_file(Path(location))
    if not (digest := actual or sha256):
        raise Refusal(f"{location} is not a file that can be read. For a URL, give --sha256.")
    if sha256 and sha256.lower() != digest.lower():
        raise Refusal(f"{location} has another SHA-256: {digest}.")
    reply = client.run(
        AttachSource.parse({"evidence_id": evidence_id, "location": location, "sha256": digest})
    )
    if as_json:
        show_as_json(reply)
        return
    show(f"Attached {location} to result #{evidence_id}")
    show_effects(reply)

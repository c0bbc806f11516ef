"""Commands for evidence that only moves the odds: observe, check and weigh."""

from collections.abc import Sequence
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import marked, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.replies import show_as_json, show_changes, show_odds
from hypotree.cli.results import Against, Assumes, ClueStrength, RulesOut, Supports
from hypotree.cli.terminal import Part, note, show, show_columns, show_heading, show_hint, warn
from hypotree.model.checks import Strength
from hypotree.model.text import quoted
from hypotree.views.bounds import Json, without_empty
from hypotree.views.steps import percent


def observe(
    client: Client,
    statement: Annotated[str, Argument(metavar="STATEMENT", help="What you saw.")],
    supports: Supports = None,
    against: Against = None,
    rules_out: RulesOut = None,
    strength: ClueStrength = Strength.MODERATE,
    notes: Annotated[
        str | None, Option("--notes", "-m", metavar="TEXT", help="Further details.")
    ] = None,
    source_ref: Annotated[
        str | None, Option(metavar="REF", help="The log, URL or run that shows it.")
    ] = None,
    assumes: Assumes = None,
    as_json: AsJson = False,
) -> None:
    """Record a clue, and show the new odds.

    A clue favours some hypotheses, or counts against them, and proves none.

      hypotree observe "It stalls for exactly 5 s" --supports cause=dns
    """
    sides = {"supports": supports, "against": against, "rules_out": rules_out}
    remarks = {"notes": notes, "source_ref": source_ref, "assumes": assumes}
    reply = client.call("observe", statement=statement, strength=strength, **sides, **remarks)
    if as_json:
        show_as_json(reply)
        return
    show(f"Recorded result #{reply.result['evidence_id']}: ", (statement, "bold"))
    show_odds(reply)
    show_changes(reply)


def check(
    client: Client,
    node_id: Annotated[str, Argument(metavar="ID", help="A short name.")],
    statement: Annotated[
        str | None, Argument(metavar="STATEMENT", help="What to look at. The ID by default.")
    ] = None,
    predicts: Annotated[
        list[str] | None,
        Option(metavar="NODE=FORECAST", help="The chance of yes if NODE is true. Repeatable."),
    ] = None,
    otherwise: Annotated[
        str | None, Option(metavar="FORECAST", help="The chance if none of those is true.")
    ] = None,
    outcomes: Annotated[
        list[str] | None,
        Option("--outcome", metavar="NAME", help="In place of yes and no. Repeat it for each."),
    ] = None,
    repeatable: Annotated[
        bool, Option("--repeatable", help="Each run is a new draw, and all of them count.")
    ] = False,
    cost: Annotated[float | None, Option(metavar="N", help="What running it costs.")] = None,
    observed: Annotated[
        str | None, Option(metavar="OUTCOME", help="What it gave, if you have looked.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Add a check: something to look at, and what each hypothesis predicts.

    A forecast is a probability, always, usually, sometimes, rarely or never,
    or the name of an outcome.

      hypotree check offline --predicts cause=dns=never --otherwise usually
      hypotree record offline yes
    """
    fields = {"otherwise": otherwise, "outcomes": outcomes, "repeatable": repeatable}
    fields = without_empty(fields | {"estimated_cost": cost, "observed": observed})
    named = {"node_id": node_id, "statement": statement or node_id}
    forecasts = {"predicts": dict(map(_forecast, predicts or ()))}
    reply = client.call("create_hypotheses", hypotheses=[named | forecasts | fields])
    if as_json:
        show_as_json(reply)
        return
    show("Added the check ", (node_id, "bold"), ".")
    show_changes(reply)


def _forecast(given: str) -> tuple[str, str]:
    node_id, _, forecast = given.rpartition("=")
    if not node_id:
        raise BadParameter(f"{given!r} is not like dns=usually.", param_hint="--predicts")
    return node_id, forecast


def weigh(
    client: Client,
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="Leave it out if there is only one.")
    ] = None,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the likeliest N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Show the odds of a question's answers, and what they rest on."""
    client.rewind(as_of)
    reply = client.ask("weigh", question=question, offset=offset)
    if as_json:
        show_as_json(reply)
        return
    found = reply.result
    rows = [row for hypothesis in found["hypotheses"] for row in _rows(hypothesis)]
    if found["unlisted"]:
        rows.append((percent(found["unlisted"]), "  none of these", ""))
    show_columns(rows)
    if reply.more:
        note(f"There are more: use --offset {offset + len(found['hypotheses'])}.")
    best = found["best"]
    show()
    only = " and no other" if best["node_ids"] and not found["exclusive"] else ""
    chance = percent(best["probability"])
    title = "One of several equally likely: " if best.get("tied") else "Likeliest: "
    show(title, (_named(best["node_ids"]), "bold"), f"{only}, at {chance}")
    _show_list("It does not explain", list(map(_observation, found["unexplained"])))
    hinges = found["hinges_on"] or ()
    _show_list("It hinges on", [f"{_observation(h)}; else {_named(h['else'])}" for h in hinges])
    _show_list("No check tells apart", list(map(quoted, found["alike"])))
    _show_list("Worth checking", list(map(_next_check, found["next_checks"])))
    for contradiction in found.get("contradictions", ()):
        warn(contradiction["resolve_by"])
        show_hint("To take back a result", client.command("undo", "RESULT"))
    if "note" in found:
        note(found["note"])


def _rows(hypothesis: Json) -> list[tuple[Part, Part, Part]]:
    node_id, status = hypothesis["node_id"], hypothesis.get("status")
    reasons = [
        (f"{side}: {_observation(each)}", "dim")
        for side in ("for", "against")
        for each in hypothesis.get(side, ())[:2]
    ] or [("", "")]
    subject = marked(node_id, status) if status else f"  {node_id}"
    first: tuple[Part, Part, Part] = (percent(hypothesis["probability"]), subject, reasons[0])
    return [first, *(("", "", reason) for reason in reasons[1:])]


def _observation(observation: Json) -> str:
    return f"#{observation['evidence_id']} {observation['statement']}"


def _named(node_ids: Sequence[str]) -> str:
    return " + ".join(node_ids) or "none of those listed"


def _next_check(entry: Json) -> str:
    cost = f" for a cost of {entry['cost']:g}" if "cost" in entry else ""
    statement = unless_repeated(entry["statement"], entry["node_id"])
    return f"{entry['node_id']} ({entry['bits']:.2g} bits{cost})  {statement}"


def _show_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        show_heading(title)
    for line in lines:
        show(line, lead="  ")

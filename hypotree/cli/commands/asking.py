"""Commands that put a question to the rules, or to any tool: why, what-if, query and call."""

import json
import sys
from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import marked, status_name
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf, ProofDepth
from hypotree.cli.proof_tree import show_proof
from hypotree.cli.replies import note_next_page, show_as_json, show_changes, show_odds
from hypotree.cli.results import (
    RESULTS_IN_WORDS,
    Against,
    ClueStrength,
    Depth,
    Metrics,
    RulesOut,
    Samples,
    Supports,
    Value,
    Where,
    has_no_result,
    is_result,
    raw_fields,
    result_fields,
    subject_fields,
)
from hypotree.cli.terminal import note, show, show_columns, show_json
from hypotree.model.callers import Replies
from hypotree.model.checks import Strength
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.nodes import Status
from hypotree.model.text import count_of
from hypotree.tools import dispatch
from hypotree.tools.dispatch import PRESETS, choose_tools
from hypotree.tools.reasons import ExplainAsData
from hypotree.views.bounds import without_empty
from hypotree.views.nodes import is_check

_WISHES = ("offered", *(status.lower() for status in Status))
_NodeId = Annotated[str, Argument(metavar="NODE", help="Its id. Several are a combination.")]
_FurtherWords = Annotated[list[str] | None, Argument(hidden=True, metavar="")]


def what_if(
    client: Client,
    words: Annotated[
        list[str] | None,
        Argument(metavar="NODE RESULT", help="As for record. Repeat it for several results."),
    ] = None,
    retract: Annotated[
        list[int] | None,
        Option(min=1, metavar="ID", help="Take back the result with this number. Repeatable."),
    ] = None,
    where: Where = None,
    value: Value = None,
    samples: Samples = None,
    depth: Depth = 0,
    metrics: Metrics = None,
    notes: Annotated[
        str | None, Option("--notes", "-m", metavar="TEXT", help="For rules that read them.")
    ] = None,
    supports: Supports = None,
    against: Against = None,
    rules_out: RulesOut = None,
    strength: ClueStrength = Strength.MODERATE,
    as_json: AsJson = False,
) -> None:
    """Show what would follow from results, without recording them.

    --depth, --metric and --notes apply to each result.

      hypotree what-if dns fail
      hypotree what-if dns fail disk pass     # two results
      hypotree what-if dns disk 0.5           # one, on their combination
      hypotree what-if --retract 3
      hypotree what-if offline yes            # a check's outcome
      hypotree what-if --supports dns         # a clue
    """
    sides = without_empty({"supports": supports, "against": against, "rules_out": rules_out})
    clues = [{"statement": notes or "a clue", "strength": strength} | sides] if sides else []
    if not (words or retract or where or clues):
        raise BadParameter("give a result, as in `what-if NODE fail`, --retract or --where.")
    outcomes, words = _outcomes_and_rest(client, words or [])
    if words and has_no_result(words, value, samples, metrics):
        results = [result_fields(words, None, depth, metrics) | raw_fields(value, samples)]
    else:
        results = [result_fields(ids, w, depth, metrics) for ids, w in _split_at_results(words)]
    results += (result_fields([i], None, depth, metrics) | {"outcome": o} for i, o in outcomes)
    client.catch_up()  # So that real changes are not mistaken for supposed ones.
    results = [result | {"notes": notes} for result in results]
    reply = client.call("what_if", results=results, clues=clues, retract=retract, where=where)
    if as_json:
        show_as_json(reply)
        return
    moved = count_of(len(reply.changes), "belief")
    show(f"That would move {moved}:" if reply.changes else "That would change no status.")
    show_changes(reply)
    show_odds(reply)
    show(("Nothing was recorded.", "dim"))


def _outcomes_and_rest(
    client: Client, words: Sequence[str]
) -> tuple[list[tuple[str, str]], list[str]]:
    """Take each check out of the words, with the outcome that follows it."""
    outcomes, rest, left = [], [], iter(words)
    for word in left:
        if client.view(is_check, word):
            outcomes.append((word, next(left, "")))
        else:
            rest.append(word)
    return outcomes, rest


def _split_at_results(words: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """Split `a fail b c pass` after each result. A group's first word is always a node."""
    node_ids: list[str] = []
    for word in words:
        if node_ids and is_result(word):
            yield node_ids, word
            node_ids = []
        else:
            node_ids.append(word)
    if node_ids:
        raise BadParameter(f"{' '.join(node_ids)!r} must end in {RESULTS_IN_WORDS}.")


def query(
    client: Client,
    body: Annotated[
        str, Argument(metavar="CONDITIONS", help="As after the :- of a rule, in single quotes.")
    ],
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N rows.")] = 100,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Find all that meets some conditions, written as in a rule.

    Each capitalised variable is a column. With none, the answer is yes or no.

      hypotree query 'depends(X, "cuda"), not dead(X)'
      hypotree query 'confirmed("cuda")'
    """
    client.rewind(as_of)
    rows, page = client.ask_pages("query_beliefs", "rows", limit=limit, offset=offset, query=body)
    columns, total = page.result["columns"], page.result["total"]
    if as_json:
        show_json({"columns": columns, "rows": rows, "total": total})
    elif not columns:
        show("yes" if total else "no")
    elif rows:
        heading = [(column, "bold") for column in columns]
        show_columns([heading, *([str(value) for value in row] for row in rows)])
        note_next_page(total, offset + len(rows))
    else:
        note(f"--offset skips all {total:,} rows." if total else "Nothing matches.")


def call(
    client: Client,
    tool: Annotated[str, Argument(metavar="TOOL", help="Such as get_conflicts.")],
    arguments: Annotated[
        str, Argument(metavar="JSON", help="Its arguments, or - to read them from standard input.")
    ] = "{}",
    as_json: Annotated[bool, Option("--json", hidden=True)] = True,
) -> None:
    """Call any MCP tool, and print its reply as JSON.

    When the reply is a list, its changes and warnings go to standard error.
    """
    tools = choose_tools(
        client.settings.preset or ",".join(PRESETS), read_only=client.settings.read_only
    )
    given = _decoded(sys.stdin.buffer.read() if arguments == "-" else arguments)
    request = dispatch.parse_request(tools, tool, given)
    show_as_json(client.run(request, client.settings.replies or Replies.FULL))


def _decoded(arguments: str | bytes) -> object:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError) as error:
        raise Refusal(
            f"The arguments are not valid JSON: {error}. Write them like '{{\"limit\": 5}}'."
        ) from None


def why(
    client: Client,
    node_id: _NodeId,
    others: _FurtherWords = None,
    max_depth: ProofDepth = 12,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Prove a node's status, from the rules down to the results.

    Each step names the file and line of the rule that takes it.
    """
    client.rewind(as_of)
    request = subject_fields([node_id, *(others or ())]) | {"max_depth": max_depth}
    if as_json:
        show_as_json(client.ask("explain", **request))
    else:
        show_proof(client.ask(ExplainAsData, **request).result)


def _checked_wish(given: str) -> str:
    if (wish := given.lower().replace("-", "_")) in _WISHES:
        return wish
    hint = did_you_mean(given, _WISHES) or f" Choose from {', '.join(_WISHES)}."
    raise BadParameter(f"{given!r} is not a status.{hint}")


def why_not(
    client: Client,
    node_id: _NodeId,
    wish: Annotated[
        str,
        Argument(
            metavar="STATUS",
            help="Such as verified; or offered, to ask why next does not hand it out.",
        ),
    ],
    others: _FurtherWords = None,
    max_depth: ProofDepth = 12,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Say what a node lacks to have a status, or to be offered.

    It lists each rule that could have concluded it, and what stops that rule.

      hypotree why-not dns verified
      hypotree why-not pg gradle offered      # why was this pair never tried?
    """
    words = [node_id, wish, *(others or [])]
    node_ids, wish = words[:-1], _checked_wish(words[-1])
    client.rewind(as_of)
    request = subject_fields(node_ids) | {"why_not": wish, "max_depth": max_depth}
    if as_json:
        show_as_json(client.ask("explain", **request))
        return
    reply = client.ask(ExplainAsData, **request)
    status, _, subject = reply.result
    if subject:
        show(marked(subject, status), " is ", status_name(status), ".")
    else:
        show("That combination has no node yet.")
    show()
    show_proof(reply.result)

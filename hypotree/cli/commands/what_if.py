from collections.abc import Iterator, Sequence
from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import show_as_json, show_changes
from hypotree.cli.results import (
    RESULTS_IN_WORDS,
    Depth,
    Metrics,
    Samples,
    Value,
    is_result,
    raw_fields,
    result_fields,
)
from hypotree.cli.terminal import show
from hypotree.model.text import count_of


def run(
    client: Client,
    words: Annotated[
        list[str] | None,
        Argument(metavar="NODE RESULT", help="As for record. Repeat it for several results."),
    ] = None,
    retract: Annotated[
        list[int] | None,
        Option(min=1, metavar="ID", help="Take back the result with this number. Repeatable."),
    ] = None,
    value: Value = None,
    samples: Samples = None,
    depth: Depth = 0,
    metrics: Metrics = None,
    as_json: AsJson = False,
) -> None:
    """Show what would follow from results, without recording them.

    --depth and --metric apply to each result.

      hypotree what-if dns fail
      hypotree what-if dns fail disk pass     # two results
      hypotree what-if dns disk 0.5           # one, on their combination
      hypotree what-if --retract 3
    """
    if not words and not retract:
        raise BadParameter("give a result, as in `what-if NODE fail`, or --retract ID.")
    if words and (value is not None or samples):
        results = [result_fields(words, None, depth, metrics) | raw_fields(value, samples)]
    else:
        results = [result_fields(ids, word, depth, metrics) for ids, word in _split(words or [])]
    client.catch_up()  # So that real changes are not mistaken for supposed ones.
    reply = client.call("what_if", results=results, retract=retract)
    if as_json:
        show_as_json(reply)
        return
    moved = count_of(len(reply.changes), "belief")
    show(f"That would move {moved}:" if reply.changes else "That would change no status.")
    show_changes(reply)
    show(("Nothing was recorded.", "dim"))


def _split(words: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """A result ends each group. The first word is a node, even if it looks like a result."""
    node_ids: list[str] = []
    for word in words:
        if node_ids and is_result(word):
            yield node_ids, word
            node_ids = []
        else:
            node_ids.append(word)
    if node_ids:
        raise BadParameter(f"{' '.join(node_ids)!r} must end in {RESULTS_IN_WORDS}.")

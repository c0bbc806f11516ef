from typing import Annotated

from typer import Argument, BadParameter, Option

from hypotree.cli.badges import marked, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.terminal import Part, note, show_columns, show_json, text
from hypotree.views.bounds import Json


def run(
    client: Client,
    words: Annotated[
        list[str], Argument(metavar="WORDS", help="Each must occur. Punctuation is literal.")
    ],
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N.")] = 20,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Search statements, notes and sources, best match first."""
    client.rewind(as_of)
    if not (query := " ".join(words).strip()):
        raise BadParameter("give something to search for.", param_hint="WORDS")
    found = client.ask("list_nodes", search=query, limit=limit, offset=offset, format="json").result
    if as_json:
        show_json(found)
    elif nodes := found["nodes"]:
        show_columns([_row(node) for node in nodes])
        if (left := found["total"] - offset - len(nodes)) > 0:
            note(f"{left:,} more: use --offset {offset + len(nodes)}.")
    else:
        note("Nothing matches.")


def _row(node: Json) -> tuple[Part, ...]:
    origin = f"result #{node['evidence_id']}: " if "evidence_id" in node else ""
    return (
        marked(node["id"], node["status"]),
        status_name(node["status"]),
        text((origin, "dim"), unless_repeated(node["match"], node["id"])),
    )

from typing import Annotated, Literal

from rich.text import Text
from typer import Argument, Option

from hypotree.cli.badges import marked, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.steps import show_how_to_begin
from hypotree.cli.terminal import note, show_columns, show_json, text
from hypotree.model.nodes import Status
from hypotree.model.text import in_words
from hypotree.views.bounds import Json


def run(
    client: Client,
    query: Annotated[
        str | None,
        Argument(metavar="TEXT", help="Part of an id, title or statement. * matches anything."),
    ] = None,
    statuses: Annotated[
        list[Status] | None,
        Option(
            "--status",
            "-s",
            case_sensitive=False,
            metavar="STATUS",
            help="Such as verified. Repeatable.",
        ),
    ] = None,
    view: Annotated[
        Literal["frontier", "settled", "verified", "revision", "stale"] | None,
        Option(metavar="NAME", help="frontier, settled, verified, revision or stale."),
    ] = None,
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N.")] = 100,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """List or search the nodes, oldest first."""
    client.rewind(as_of)
    nodes: list[Json] = []
    while True:  # One reply holds only as much as a model should read.
        page = client.ask(
            "list_nodes",
            query_filter=query,
            status_filter=statuses,
            view=view,
            limit=limit - len(nodes),
            offset=offset + len(nodes),
            ascending=True,
            format="json",
        )
        nodes += page.result["nodes"]
        if not page.more or len(nodes) == limit:
            break
    total = page.result["total"]
    if as_json:
        show_json({"nodes": nodes, "total": total})
    elif nodes:
        show_columns([_row(node) for node in nodes])
        if (left := total - offset - len(nodes)) > 0:
            note(f"{left:,} more: raise --limit, or use --offset {offset + len(nodes)}.")
    elif total or query or statuses or view:
        note("No node matches.")
    else:
        show_how_to_begin(client)


def _row(node: Json) -> tuple[Text, ...]:
    remarks = (node.get("is_goal") and "goal", node.get("why"), node.get("stale") and "stale")
    return (
        marked(node["id"], node["status"]),
        status_name(node["status"]),
        text((in_words(", ".join(filter(None, remarks))), "dim")),
        text(unless_repeated(node["statement"], node["id"])),
    )

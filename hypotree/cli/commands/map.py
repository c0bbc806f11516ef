from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.node_tree import show_node_tree
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.replies import show_as_json
from hypotree.cli.steps import show_how_to_begin
from hypotree.cli.terminal import note, show_raw


def run(
    client: Client,
    node_id: Annotated[
        str | None, Argument(metavar="NODE", help="Show only what is above and below it.")
    ] = None,
    max_depth: Annotated[int, Option(min=0, metavar="N", help="Follow N levels of edges.")] = 8,
    max_children: Annotated[int, Option(min=0, metavar="N", help="Show N children a node.")] = 30,
    mermaid: Annotated[bool, Option("--mermaid", help="Print a Mermaid flowchart.")] = False,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Draw the goals, questions and hypotheses as a tree."""
    client.rewind(as_of)
    reply = client.ask(
        "render_dag_map" if mermaid else "get_dag_context",
        node_id=node_id,
        max_depth=max_depth,
        max_children=max_children,
    )
    if as_json:
        show_as_json(reply)
        return
    if mermaid:
        show_raw(reply.result["mermaid"])
    elif reply.result["nodes"]:
        show_node_tree(reply.result["nodes"])
    else:
        show_how_to_begin(client)
    if reply.more:
        note(f"Some nodes are hidden. Map one NODE, or search with `{client.command('list')}`.")

from pathlib import Path
from typing import Annotated

from typer import Argument

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.replies import MOST_LISTED, show_as_json, show_changes, show_rest
from hypotree.cli.terminal import Part, show, show_columns, show_hint
from hypotree.model.text import count_of
from hypotree.transfer.plans import LoadPlan, read_plan


def run(
    client: Client,
    path: Annotated[Path, Argument(metavar="PLAN.yaml", help="The plan file.")],
    as_json: AsJson = False,
) -> None:
    r"""Load questions, hypotheses and goals from a file.

    Load it again whenever you edit it: new nodes and edges are added, changed
    fields are amended, and results stay. The fields are create_hypotheses'.

      questions:
        cache: \[on, off]        # the nodes cache=on and cache=off
      hypotheses:
        stale-lock: A stale lock file stops the build
      goal:
        statement: Find out why the build hangs
        parent_ids: \[stale-lock]

    A goal with no parent_ids searches the combinations of all the questions.
    """
    reply = client.run(LoadPlan(plan=read_plan(path)))
    if as_json:
        show_as_json(reply)
        return
    added, amended, edges = (reply.result[key] for key in ("added", "amended", "added_edges"))
    done = [
        f"{count_of(len(items), noun)} {verb}"
        for items, noun, verb in (
            (added, "node", "added"),
            (edges, "edge", "added"),
            (amended, "node", "amended"),
        )
        if items
    ]
    show("Loaded ", (str(path), "bold"), f": {', '.join(done) or 'nothing is new'}.")
    rows: list[tuple[Part, str]] = [
        *((("~", "yellow"), f"{a['node_id']}: {', '.join(a['fields'])}") for a in amended),
        *((("+", "green"), node_id) for node_id in added),
        *((("+", "green"), f"{edge['src']} → {edge['dst']}") for edge in edges),
    ]
    show_columns(rows[:MOST_LISTED], indent=2)
    show_rest(rows)
    if reply.changes:
        show("It follows that:")
    show_changes(reply)
    if added:
        show_hint("To get something to test", client.command("next"))

from collections.abc import Mapping
from typing import Annotated

from typer import BadParameter, Option

from hypotree.cli.client import Client
from hypotree.cli.options import TIME_HELP, AsJson, checked_time, local_time
from hypotree.cli.replies import MOST_LISTED, show_effects
from hypotree.cli.terminal import show, show_json
from hypotree.model import times
from hypotree.model.beliefs import Change, Interval
from hypotree.model.nodes import Status
from hypotree.model.text import count_of, quoted
from hypotree.tools.reply import Reply, net_changes


def run(
    client: Client,
    since: Annotated[str, Option(metavar="TIME", callback=checked_time, help=TIME_HELP)],
    until: Annotated[
        str | None, Option(metavar="TIME", callback=checked_time, help="Now, by default.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show how the beliefs have changed since some time.

    It compares two moments, so a change that was undone in between is left out.
    """
    if until and until < since:
        raise BadParameter("it is earlier than --since.", param_hint="--until")
    with client.read() as store:
        before = store.history.held_at(since)
        after = store.history.held_at(until or times.END_OF_TIME)
    changes = net_changes(_changes(before, after))
    added = sorted(after.keys() - before.keys())
    removed = sorted(before.keys() - after.keys())
    if as_json:
        span = {"since": since, "until": until}
        show_json(span | {"changes": changes, "added": added, "removed": removed})
        return
    show(f"From {local_time(since)} to {local_time(until) if until else 'now'}:")
    show_effects(Reply(None, changes))
    for verb, ids in ("Added", added), ("Removed", removed):
        if ids:
            show(quoted(ids, MOST_LISTED), lead=f"{verb} {count_of(len(ids), 'node')}: ")


def _changes(before: Mapping[str, Interval], after: Mapping[str, Interval]) -> list[Change]:
    """A new node counts as having been UNTESTED, as it does in every reply."""
    earlier = {node_id: held.status for node_id, held in before.items()}
    return [
        Change(node_id, earlier.get(node_id, Status.UNTESTED), held.status, held.reason)
        for node_id, held in after.items()
    ]

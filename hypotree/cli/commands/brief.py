from pathlib import Path
from typing import Annotated

from typer import Option

from hypotree.cli.client import Client
from hypotree.cli.options import TIME_HELP, GoalId, checked_time
from hypotree.cli.terminal import note, show, show_raw
from hypotree.views.briefing import FILE_BYTES, LEAST_FILE_BYTES, Options, write_briefing


def run(
    client: Client,
    max_bytes: Annotated[
        int | None,
        Option(min=LEAST_FILE_BYTES, metavar="N", help="Leave out the least important past N."),
    ] = None,
    since: Annotated[
        str | None,
        Option(metavar="TIME", callback=checked_time, help=f"Add what has changed. {TIME_HELP}"),
    ] = None,
    goal_id: GoalId = None,
    write: Annotated[
        Path | None, Option(metavar="FILE", help="Save it, in a form that diffs well.")
    ] = None,
) -> None:
    """Brief whoever takes over, in Markdown."""
    if write is None:
        reply = client.ask("resume", max_bytes=max_bytes, since=since, goal_id=goal_id)
        show_raw(reply.result["markdown"])
        return
    with client.read() as store:
        changed = write_briefing(store, write, Options(max_bytes or FILE_BYTES, since, goal_id))
    show(f"Wrote {write}." if changed else f"{write} is up to date.")
    if not client.project.config.briefing:
        note("`briefing:` in hypotree.yaml would keep it current, and apart from the tested code.")

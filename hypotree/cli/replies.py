"""Prints the parts that every tool's reply has: the beliefs that changed, and the warnings."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from hypotree.cli.badges import marked, status_name
from hypotree.cli.terminal import note, show, show_columns, show_json, text, warn
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import count_of
from hypotree.tools.reply import Reply
from hypotree.views.bounds import Json, compact, without_empty
from hypotree.views.steps import percent

MOST_LISTED = 30


def show_changes(reply: Reply) -> None:
    rows = [
        (
            marked(change["node_id"], change["to"]),
            text((f"{change['from']} → ", "dim"), status_name(change["to"])),
            (reason_in_words(change["why"]), "dim"),
        )
        for change in reply.changes[:MOST_LISTED]
    ]
    show_columns(rows, indent=2)
    show_rest(reply.changes)
    for warning in reply.warnings:
        warn(warning)


def show_odds(reply: Reply) -> None:
    """Show the new odds, if a clue or an outcome gave any."""
    for odds in reply.result.get("odds", ()):
        rows = [(percent(each["probability"]), each["node_id"]) for each in odds["hypotheses"]]
        rows += [(percent(odds["unlisted"]), "none of these")] if "unlisted" in odds else []
        show_columns(rows, indent=2)


def show_effects(reply: Reply) -> None:
    """Show the changes, or say that there were none. For a write that is meant to cause some."""
    if not reply.changes:
        show(("  No status changed.", "dim"))
    show_changes(reply)


def show_news(reply: Reply) -> None:
    """Show a read's warnings, and what new rules or a new commit changed, on stderr."""
    with redirect_stdout(sys.stderr):
        if reply.changes:
            show(f"New rules or a new commit moved {count_of(len(reply.changes), 'belief')}:")
        show_changes(reply)
        if reply.changes:
            show()


def show_rest(items: Sequence[object]) -> None:
    if len(items) > MOST_LISTED:
        show((f"  and {len(items) - MOST_LISTED:,} more", "dim"))


def note_next_page(total: int, next_offset: int) -> None:
    if total > next_offset:
        note(f"{total - next_offset:,} more: raise --limit, or use --offset {next_offset}.")


def show_as_json(reply: Reply) -> None:
    """Print one JSON document. If the result is a list, changes and warnings go to stderr."""
    notes: Json = without_empty(
        {"changes": reply.changes, "warnings": reply.warnings, "more": reply.more}
    )
    if isinstance(reply.result, dict):
        show_json(reply.result | notes)
        return
    show_json(reply.result)
    if notes:
        note(compact(notes))

"""The imports that fill an empty workspace: an export, and a store of the peer."""

import sys
from dataclasses import asdict
from pathlib import Path

from hypotree.cli.badges import marked, reason_in_words, status_name
from hypotree.cli.client import Client
from hypotree.cli.replies import MOST_LISTED, show_as_json, show_rest
from hypotree.cli.terminal import show, show_columns, show_heading, show_hint, text, warn
from hypotree.model.errors import Refusal
from hypotree.model.text import count_of
from hypotree.tools.context import RequestContext
from hypotree.tools.reply import Reply
from hypotree.transfer import exports
from hypotree.transfer.log_import import import_log
from hypotree.transfer.peer_import import Disagreement, Moved, move_in

STANDARD_INPUT = Path("-")


def import_export(client: Client, path: Path, *, as_json: bool) -> None:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    try:
        content = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    except OSError as error:
        raise Refusal(f"{name} cannot be read: {error.strerror}.") from error
    context = RequestContext(client.workspace, client.caller)
    done = import_log(context, exports.read(content, name))
    if as_json:
        show_as_json(Reply(asdict(done), [], context.warnings))
        return
    amounts = f"{count_of(done.events, 'event')} and {count_of(done.nodes, 'node')}"
    show(f"Imported {amounts} from ", (name, "bold"), ".")
    for warning in context.warnings:
        warn(warning)


def import_peer_store(client: Client, path: Path, *, as_json: bool) -> None:
    context = RequestContext(client.workspace, client.caller)
    moved = move_in(context, path)
    if as_json:
        show_as_json(Reply(asdict(moved), [], context.warnings))
        return
    _show_moved(path, moved)
    _show_disagreements(client, moved.disagreements)
    for warning in context.warnings:
        warn(warning)


def _show_moved(path: Path, moved: Moved) -> None:
    amounts = {"node": moved.nodes, "edge": moved.edges, "result": moved.results}
    listed = ", ".join(count_of(number, noun) for noun, number in amounts.items())
    show(f"Imported {listed} from ", (str(path), "bold"), ", which is unchanged.")
    if moved.overrides:
        show_heading("Taken to have been set by hand")
        rows = [
            (each.node_id, status_name(each.status), (each.reason, "dim"))
            for each in moved.overrides[:MOST_LISTED]
        ]
        show_columns(rows, indent=2)
        show_rest(moved.overrides)


def _show_disagreements(client: Client, disagreements: list[Disagreement]) -> None:
    if not disagreements:
        show("Every node has the same status here as there.")
        return
    show_heading("Concluded otherwise here")
    # All of them, as they cannot be asked for again.
    rows = [
        (
            marked(each.node_id, each.ours),
            text((f"{each.theirs} → ", "dim"), status_name(each.ours)),
            (_both_reasons(each), "dim"),
        )
        for each in disagreements
    ]
    show_columns(rows, indent=2)
    show_hint("For the grounds of one", client.command("why", "NODE"))


def _both_reasons(each: Disagreement) -> str:
    reasons = {"here": reason_in_words(each.our_reason), "there": each.their_reason}
    return "; ".join(f"{side}: {reason}" for side, reason in reasons.items() if reason)

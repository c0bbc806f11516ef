"""Commands that show what has happened: log and diff."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated, TypeAlias, assert_never

from rich.text import Text
from typer import BadParameter, Option

from hypotree.cli.badges import measurement, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import TIME_HELP, AsJson, checked_time, local_time
from hypotree.cli.replies import MOST_LISTED, show_effects
from hypotree.cli.steps import show_how_to_begin
from hypotree.cli.terminal import note, show, show_columns, show_json, text
from hypotree.model import events
from hypotree.model.events import Event
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Edge, EdgeType, Steering
from hypotree.model.text import clip, count_of, quoted
from hypotree.tools.reply import Reply, net_changes
from hypotree.views.history import compare_beliefs, newest_events
from hypotree.views.results import criteria

_LONGEST_REMARK = 100
_OtherPayload: TypeAlias = (
    events.EvidenceRecorded
    | events.EvidenceRetracted
    | events.StatusOverridden
    | events.ProtocolRegistered
    | events.RunAttested
    | events.EvidenceReviewed
    | events.SourceAttached
    | events.CheckpointSaved
    | events.GoalDelegated
    | events.GoalReturned
)


def log(
    client: Client,
    limit: Annotated[
        int, Option("--limit", "-n", min=1, metavar="N", help="Show the newest N.")
    ] = 50,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the newest N.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Show the log that every belief follows from, newest last."""
    shown, length = client.view(newest_events, limit, offset)
    if as_json:
        show_json([{"type": event.type} | asdict(event) for event in shown])
    elif not length:
        show_how_to_begin(client)
    else:
        if shown and (earlier := shown[0].seq - 1):
            note(f"{earlier:,} earlier: raise --limit, or use --offset {offset + len(shown)}.")
        show_columns([_event_row(event) for event in shown])


def _event_row(event: Event) -> tuple[Text, ...]:
    moment = datetime.fromisoformat(event.recorded_at).astimezone()
    verb, subject, remark = _describe(event.payload)
    return (
        text((str(event.seq), "dim")),
        text((f"{moment:%Y-%m-%d %H:%M}", "dim")),
        text(event.author),
        text((verb, "bold"), " ", subject, "  ", (clip(remark, _LONGEST_REMARK), "dim")),
    )


def _describe(payload: events.Payload) -> tuple[str, str | Text, str]:
    """Word an event as a verb, its object and a remark."""
    match payload:
        case events.NodeDeclared(node):
            verb = "set goal" if node.is_goal else "observed" if node.clue else "added"
            return verb, node.id, unless_repeated(node.statement, node.id)
        case events.NodeAmended(node, reason):
            return "amended", node.id, reason
        case events.NodeArchived(node_id, reason):
            return "archived", node_id, reason
        case events.EdgeAdded(edge):
            return "wired", _arrow(edge), ""
        case events.EdgeRemoved(edge, reason):
            return "unwired", _arrow(edge), reason
        case events.NodeSteered(node_id, mode, reason):
            return "resumed" if mode is Steering.NORMAL else mode, node_id, reason
        case events.ValuesNamed(ids, name):
            return "noted", f"the metric of result {quoted(ids)}", name or "unknown"
        case events.CheckoutMoved(commit):
            return "checked out", commit[:7], ""
        case events.DateMoved(day):
            return "noted the date", day[:10], ""
        case events.RulesAdopted():
            return "adopted rules", payload.digest[:7], ", ".join(payload.project) or "built-in"
        case events.RulesRejected(digest, problems):
            return "rejected rules", digest[:7], problems[0]
        case _:
            return _describe_other(payload)


def _describe_other(payload: _OtherPayload) -> tuple[str, str | Text, str]:
    match payload:
        case events.EvidenceRecorded(evidence):
            return "recorded", _result(evidence), evidence.message or evidence.notes or ""
        case events.EvidenceRetracted(evidence_id, reason):
            return "retracted", f"#{evidence_id}", reason
        case events.StatusOverridden(node_id, status, reason):
            return "set", text(f"{node_id} to ", status_name(status)), reason
        case events.ProtocolRegistered(protocol_id, protocol):
            return "registered", f"{protocol_id} for {protocol.node_id}", criteria(protocol)
        case events.RunAttested(attestation_id, run):
            return "attested", f"{attestation_id} for {run.node_id}", " ".join(run.arguments)
        case events.EvidenceReviewed(_, evidence_id, review):
            return review.judgement, f"#{evidence_id}", review.notes
        case events.SourceAttached(_, evidence_id, source):
            return "sourced", f"#{evidence_id}", source.location
        case events.CheckpointSaved(checkpoint_id, checkpoint):
            return "saved checkpoint", f"{checkpoint_id} for {checkpoint.scope}", checkpoint.notes
        case events.GoalDelegated(goal_id, parent_id, agent, budget):
            return "delegated", f"{goal_id} to {agent}", f"{budget} from the budget of {parent_id}"
        case events.GoalReturned(goal_id):
            return "returned", goal_id, ""
        case _:
            assert_never(payload)


def _arrow(edge: Edge) -> str:
    kind = "" if edge.type is EdgeType.DEPENDENCY else f" ({edge.type.lower()})"
    return f"{edge.src} → {edge.dst}{kind}"


def _result(evidence: Evidence) -> Text:
    depth = f" at depth {evidence.depth}" if evidence.depth else ""
    return text(f"#{evidence.id}: {evidence.node_id} ", measurement(evidence), depth)


def diff(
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
    moved, added, removed = client.view(compare_beliefs, since, until)
    changes = net_changes(moved)
    if as_json:
        span = {"since": since, "until": until}
        show_json(span | {"changes": changes, "added": added, "removed": removed})
        return
    show(f"From {local_time(since)} to {local_time(until) if until else 'now'}:")
    show_effects(Reply(None, changes))
    for verb, ids in ("Added", added), ("Removed", removed):
        if ids:
            show(quoted(ids, MOST_LISTED), lead=f"{verb} {count_of(len(ids), 'node')}: ")

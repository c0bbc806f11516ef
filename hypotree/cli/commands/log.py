from dataclasses import asdict
from datetime import datetime
from typing import Annotated, TypeAlias, assert_never

from rich.text import Text
from typer import Option

from hypotree.cli.badges import measurement, status_name, unless_repeated
from hypotree.cli.client import Client
from hypotree.cli.options import AsJson
from hypotree.cli.steps import show_how_to_begin
from hypotree.cli.terminal import note, show_columns, show_json, text
from hypotree.model import events
from hypotree.model.events import Event
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Edge, EdgeType, Steering
from hypotree.model.text import clip
from hypotree.views.results import criteria

_LONGEST_REMARK = 100
_OnTheRecord: TypeAlias = (
    events.EvidenceRecorded
    | events.EvidenceRetracted
    | events.StatusOverridden
    | events.ProtocolRegistered
    | events.RunAttested
    | events.EvidenceReviewed
    | events.SourceAttached
    | events.CheckpointSaved
)


def run(
    client: Client,
    limit: Annotated[
        int, Option("--limit", "-n", min=1, metavar="N", help="Show the newest N.")
    ] = 50,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the newest N.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Show the log that every belief follows from, newest last."""
    with client.read() as store:
        length, _ = store.log.end()
        shown = store.log.newest(min(limit, length), min(offset, length))[::-1]
    if as_json:
        show_json([{"type": event.type} | asdict(event) for event in shown])
    elif not length:
        show_how_to_begin(client)
    else:
        if shown and (earlier := shown[0].seq - 1):
            note(f"{earlier:,} earlier: raise --limit, or use --offset {offset + len(shown)}.")
        show_columns([_row(event) for event in shown])


def _row(event: Event) -> tuple[Text, ...]:
    local_time = datetime.fromisoformat(event.recorded_at).astimezone()
    verb, subject, remark = _describe(event.payload)
    return (
        text((str(event.seq), "dim")),
        text((f"{local_time:%Y-%m-%d %H:%M}", "dim")),
        text(event.author),
        text((verb, "bold"), " ", subject, "  ", (clip(remark, _LONGEST_REMARK), "dim")),
    )


def _describe(payload: events.Payload) -> tuple[str, str | Text, str]:
    """A verb, its object and a remark."""
    match payload:
        case events.NodeDeclared(node):
            verb = "set goal" if node.is_goal else "added"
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
        case events.CheckoutMoved(commit):
            return "checked out", commit[:7], ""
        case events.RulesAdopted():
            return "adopted rules", payload.digest[:7], ", ".join(payload.project) or "built-in"
        case events.RulesRejected(digest, problems):
            return "rejected rules", digest[:7], problems[0]
        case _:
            return _describe_record(payload)


def _describe_record(payload: _OnTheRecord) -> tuple[str, str | Text, str]:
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
        case _:
            assert_never(payload)


def _arrow(edge: Edge) -> str:
    kind = "" if edge.type is EdgeType.DEPENDENCY else f" ({edge.type.lower()})"
    return f"{edge.src} → {edge.dst}{kind}"


def _result(evidence: Evidence) -> Text:
    depth = f" at depth {evidence.depth}" if evidence.depth else ""
    return text(f"#{evidence.id}: {evidence.node_id} ", measurement(evidence), depth)

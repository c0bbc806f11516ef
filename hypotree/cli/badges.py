"""Formats statuses and results. Each status has a mark, so that no one needs to see colour."""

from statistics import fmean

from rich.text import Text

from hypotree.cli.terminal import text
from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.nodes import Status
from hypotree.model.text import count_of
from hypotree.views import results
from hypotree.views.results import number

_LOOKS = {
    Status.VERIFIED: ("✓", "green"),
    Status.INVALIDATED: ("✗", "red"),
    Status.PRUNED: ("⊘", "magenta"),
    Status.NEEDS_REVISION: ("?", "yellow"),
    Status.EXHAUSTED: ("–", "bright_black"),
    Status.BLOCKED: ("!", "bright_red"),
    Status.IN_PROGRESS: ("▸", "blue"),
    Status.UNTESTED: ("○", ""),
}
STATUS_STYLES = {status: style for status, (_, style) in _LOOKS.items()}


def marked(node_id: str, status: Status) -> Text:
    return text(_LOOKS[status], " ", node_id)


def status_name(status: Status) -> Text:
    return text((status, STATUS_STYLES[status]))


def measurement(evidence: Evidence) -> Text:
    if samples := evidence.samples:
        mean = " ".join(filter(None, ("mean", evidence.metric_name, number(fmean(samples)))))
        return text(f"{mean} of {count_of(len(samples), 'sample')}")
    is_scored = evidence.value is None and evidence.success is not None and evidence.runs < 2
    if is_scored or evidence.kind is EvidenceKind.INFRA:
        return outcome(evidence.success)
    return text(results.measurement(evidence))


def outcome(success: float | None) -> Text:
    if success is None:
        return text(("infra", "yellow"))
    return text({1.0: ("pass", "green"), 0.0: ("fail", "red")}.get(success, f"{success:g}"))


def unless_repeated(statement: str, node_id: str) -> str:
    """Return the statement, or nothing if it only repeats the id, as the default one does."""
    same = sorted(statement.split(" + ")) == sorted(node_id.split("+"))
    return "" if same or statement == node_id else statement

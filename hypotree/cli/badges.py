"""Formats statuses and results. Each status has a mark, so that no one needs to see colour."""

from statistics import fmean

from rich.text import Text

from hypotree.cli.terminal import text
from hypotree.model.evidence import Evidence
from hypotree.model.nodes import Status
from hypotree.model.text import count_of, in_words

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


def reason_in_words(reason: str) -> str:
    return "nothing settles it any more" if reason == "grounds_withdrawn" else in_words(reason)


def number(value: float) -> str:
    """Format a number briefly, but keep every digit of a large count such as 1234567."""
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:g}"


def measurement(evidence: Evidence) -> Text:
    if samples := evidence.samples:
        return text(f"mean {number(fmean(samples))} of {count_of(len(samples), 'sample')}")
    if evidence.value is not None:
        return text(f"value {number(evidence.value)}")
    return outcome(evidence.success)


def outcome(success: float | None) -> Text:
    if success is None:
        return text(("infra", "yellow"))
    return text({1.0: ("pass", "green"), 0.0: ("fail", "red")}.get(success, f"{success:g}"))


def unless_repeated(statement: str, node_id: str) -> str:
    """Return the statement, or nothing if it only repeats the id, as the default one does."""
    same = sorted(statement.split(" + ")) == sorted(node_id.split("+"))
    return "" if same or statement == node_id else statement

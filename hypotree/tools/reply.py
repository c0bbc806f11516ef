"""The reply to a tool call, and its form as JSON text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hypotree.model.beliefs import OBSERVED_REASONS, Change
from hypotree.views.bounds import Json, compact, first_that_fit, without_empty

GROUNDS_WITHDRAWN = "grounds_withdrawn"

_CHANGES_BUDGET = 4000
_WARNINGS_BUDGET = 2000


@dataclass(frozen=True)
class Reply:
    """`changes` holds every belief that moved; the text form lists the first of them."""

    result: Any
    changes: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    more: str | None = None


def text_blocks(reply: Reply) -> list[str]:
    """A reply as JSON. If the result is a list, changes and warnings follow in a second text."""
    changes = first_that_fit(reply.changes, _CHANGES_BUDGET)
    warnings = first_that_fit(reply.warnings, _WARNINGS_BUDGET)
    notes = without_empty(
        {
            "changes": changes,
            "more_changes": len(reply.changes) - len(changes) or None,
            "warnings": warnings,
            "more_warnings": len(reply.warnings) - len(warnings) or None,
            "more": reply.more,
        }
    )
    if not isinstance(reply.result, dict):
        return [compact(reply.result), *([compact(notes)] if notes else [])]
    if both := reply.result.get("warnings", []) + warnings:
        notes["warnings"] = both
    return [compact(reply.result | notes)]


def net_changes(changes: Iterable[Change]) -> list[Json]:
    """One change a node, from its first status to its last. Measured nodes come first."""
    net: dict[str, Json] = {}
    for change in changes:
        entry = net.setdefault(change.node_id, {"node_id": change.node_id, "from": change.before})
        entry.update(to=change.after, why=change.reason or GROUNDS_WITHDRAWN)
    moved = [entry for entry in net.values() if entry["from"] is not entry["to"]]
    return sorted(moved, key=lambda entry: entry["why"] not in OBSERVED_REASONS)

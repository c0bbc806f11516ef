"""The reply to a tool call, and its form as JSON text."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hypotree.model.beliefs import Change, net_of
from hypotree.views.bounds import Json, compact, first_that_fit, without_empty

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
    return [
        {"node_id": each.node_id, "from": each.before, "to": each.after, "why": each.reason}
        for each in net_of(changes)
    ]

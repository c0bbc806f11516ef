"""The brief form of replies, for a model's context: no nulls, no echoes, and under 40 KB.

Each tool says in `in_brief` what its caller needs. This module does what they all have in common.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from hypotree.model.errors import Refusal
from hypotree.tools.reply import Reply, text_blocks
from hypotree.views.bounds import Json, first_that_fit, size_of, without_empty

LARGEST_REPLY = 40_000
# What is left beside the changes and the warnings.
ROOM_FOR_A_RESULT = 33_000

_IDS_BUDGET = 1000
_CUT = "The end of a long list or text was cut to fit."
# They hold the user's own data, in which a null means something.
_KEPT_WHOLE = frozenset({"config", "param_config", "metrics"})
# A cause or an explanation with no members stands for "none of these".
_KEPT_EMPTY = frozenset({"member_ids", "node_ids"})


def shortened(reply: Reply) -> Reply:
    changes = _grouped(reply.changes)
    result = _without_blanks(reply.result)
    if isinstance(result, dict) and result.get("changes"):
        result["changes"] = []  # The reply's own take their place.
    reply = replace(reply, result=result, changes=changes)
    while sum(len(block.encode()) for block in text_blocks(reply)) >= LARGEST_REPLY:
        more = _CUT if reply.more in (None, _CUT) else f"{_CUT} Ask for less."
        if size_of(reply.warnings) > size_of(reply.result):
            reply = replace(reply, warnings=_cut(reply.warnings), more=more)
        else:
            reply = replace(reply, result=_cut(reply.result), more=more)
    return reply


def check_fits(result: object, what: str, advice: str) -> None:
    """Refuse, while the write can still be undone, a result whose new ids would be cut."""
    if size_of(_without_blanks(result)) > ROOM_FOR_A_RESULT:
        raise Refusal(f"{what} would not fit in a brief reply, so nothing was changed. {advice}")


def some_of(ids: Iterable[str], key: str) -> Json:
    """The first of these ids under `key`, and under `more` how many are left out."""
    shown = first_that_fit(ids := list(ids), _IDS_BUDGET)
    return without_empty({key: shown, "more": len(ids) - len(shown) or None})


def _grouped(changes: Iterable[Json]) -> list[Json]:
    groups: dict[tuple[str, str], list[str]] = {}
    for change in changes:
        groups.setdefault((change["to"], change["why"]), []).append(change["node_id"])
    return [{"to": to, "why": why} | some_of(ids, "ids") for (to, why), ids in groups.items()]


def _without_blanks(value: Any, *, is_outermost: bool = True) -> Any:
    """An outermost empty list stays, as `"conflicts": []` is an answer."""
    if isinstance(value, list):
        return [_without_blanks(each, is_outermost=False) for each in value]
    if not isinstance(value, dict):
        return value
    blanks: tuple[object, ...] = (None, "") if is_outermost else (None, "", [], (), {})
    return {
        key: each if key in _KEPT_WHOLE else _without_blanks(each, is_outermost=False)
        for key, each in value.items()
        if each not in blanks or key in _KEPT_EMPTY
    }


def _cut(value: Any) -> Any:
    """Take a quarter off the longest list or text within."""
    if isinstance(value, str):
        return f"{value[: len(value) * 3 // 4]}…"
    places: Iterator[Any] = iter(value if isinstance(value, dict) else range(len(value)))
    longest = max(places, key=lambda place: size_of(value[place]))
    if size_of(value[longest]) * 4 < size_of(value):
        kept = len(value) * 3 // 4
        return dict([*value.items()][:kept]) if isinstance(value, dict) else value[:kept]
    shorter = dict(value) if isinstance(value, dict) else list(value)
    shorter[longest] = _cut(value[longest])
    return shorter

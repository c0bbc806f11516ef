"""The pieces of a briefing's lines. Users' text reaches the page only through these."""

from collections.abc import Collection, Iterable
from itertools import islice

from hypotree.model.beliefs import Belief
from hypotree.model.prose import in_words
from hypotree.views.markdown import plain

_MOST_NAMES = 6


def name(identifier: str) -> str:
    return plain(identifier, 100)


def names(identifiers: Collection[str]) -> str:
    shown = ", ".join(map(name, islice(identifiers, _MOST_NAMES)))
    rest = len(identifiers) - _MOST_NAMES
    return f"{shown} and {rest} more" if rest > 0 else shown


def sentence(text: str) -> str:
    return plain(text, 400)


def claim(node_id: str, statement: str) -> str:
    return name(node_id) + ("" if statement == node_id else f": {plain(statement, 160)}")


def standing(belief: Belief) -> str:
    return ", ".join(filter(None, (belief.status, name(in_words(belief.reason)))))


def percent(chance: float) -> str:
    """Rounding never makes a certainty."""
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def with_details(line: str, details: Iterable[str]) -> str:
    return "\n  - ".join([line, *details])

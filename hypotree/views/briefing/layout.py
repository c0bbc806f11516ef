"""Writes a briefing's lines, and shares a size budget among its sections.

Users' text reaches the page only through these helpers.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from hypotree.model.beliefs import Belief
from hypotree.model.reasons import reason_in_words
from hypotree.model.text import count_of
from hypotree.views.bounds import size_of
from hypotree.views.markdown import plain

# How many items each urgent section may show before any other section shows one.
_HEAD_START = 3
_REPLY_OVERHEAD = size_of({"markdown": ""})

_MOST_NAMES = 6


@dataclass
class Section:
    """`items` are worded on demand, so that what is left out costs next to nothing."""

    title: str
    noun: str
    total: int
    items: Iterator[str]
    urgent: bool = False
    shown: list[str] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return f"\n\n## {self.title}\n"


def lay_out(opening: str, sections: Sequence[Section], max_bytes: int) -> str:
    """The sections take turns to add an item, so that a long one cannot crowd out the rest."""
    # The closing line is at its longest now, with nothing shown.
    room = max_bytes - _REPLY_OVERHEAD - _size(opening + _left_out(sections))
    growing = list(sections)
    turn = 0
    while growing:
        turn += 1
        for section in [each for each in growing if each.urgent or turn > _HEAD_START]:
            item = next(section.items, None)
            addition = f"{'' if section.shown else section.heading}\n- {item}"
            if item is None or _size(addition) > room:
                growing.remove(section)
            else:
                section.shown.append(addition)
                room -= _size(addition)
    return "".join([opening, *(text for s in sections for text in s.shown), _left_out(sections)])


def _left_out(sections: Sequence[Section]) -> str:
    counts = [count_of(rest, s.noun) for s in sections if (rest := s.total - len(s.shown))]
    return f"\n\nLeft out: {', '.join(counts)}. Allow more bytes to see more." if counts else ""


def _size(text: str) -> int:
    """As JSON, which is never smaller, so that the budget also holds for a tool's reply."""
    return size_of(text) - len('""')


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
    return ", ".join(filter(None, (belief.status, name(reason_in_words(belief.reason)))))


def with_details(line: str, details: Iterable[str]) -> str:
    return "\n  - ".join([line, *details])

"""Users' text inside Markdown."""

import re
from collections.abc import Iterable, Sequence

from hypotree.model.text import one_line

# An underscore inside a word is already plain text, and ids are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)](?: |$))")


def plain(text: str, limit: int = 200) -> str:
    """`text` on one line, where no Markdown or HTML in it takes effect."""
    escaped = _ACTIVE.sub(r"\\\g<0>", one_line(" ".join(text.split()), limit))
    return _LIST_NUMBER.sub(r"\g<0>\\", escaped)


def row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table(headings: Sequence[str], rows: Iterable[str]) -> str:
    return "\n".join([row(headings), "|" + "---|" * len(headings), *rows])

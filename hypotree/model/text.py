"""Small helpers for writing sentences, and for showing users' text safely."""

import shlex
import sys
from collections.abc import Collection, Iterable
from itertools import islice

from hypotree.model import windows

_ELLIPSIS = "…"


def quoted(ids: Collection[str | int], limit: int = 5) -> str:
    """`'a', 'b' and 7 more`."""
    shown = ", ".join(map(repr, islice(ids, limit)))
    return f"{shown} and {len(ids) - limit} more" if len(ids) > limit else shown


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def in_words(reason: str) -> str:
    """A rule's reason, such as `premise_is_dead`, as a phrase."""
    return reason.replace("_", " ")


def one_line(text: str, limit: int | None = None) -> str:
    """`text` for one terminal line of at most `limit` characters.

    Line breaks, escape codes and other invisible characters are spelt out, as in `\\n`, so
    that they do nothing, and two ids that differ only in them still look different.
    """
    if limit is not None:
        text = text[: limit + 1]
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if limit is not None and len(text) > limit:
        return text[: limit - 1] + _ELLIPSIS if limit > 0 else ""
    return text


def clip(text: str, limit: int = 300) -> str:
    return text if len(text) <= limit else text[: limit - 1] + _ELLIPSIS


def storable(text: str) -> str:
    """Spell out any bytes that are not text, which a command line or a file name may hold."""
    return text.encode(errors="backslashreplace").decode()


def pasteable(words: Iterable[str]) -> str:
    """Join words into a command line that is safe to paste into a shell: PowerShell on Windows."""
    return windows.powershell_line(words) if sys.platform == "win32" else posix_line(words)


def posix_line(words: Iterable[str]) -> str:
    """Join words for a POSIX shell. The log holds commands in this form on every system."""
    return " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Only these quotes can hold a line break or an escape code without printing one.
    spelt = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\" else f"\\{byte:03o}"
        for byte in word.encode(errors="surrogateescape")
    )
    return f"$'{''.join(spelt)}'"

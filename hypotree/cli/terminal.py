"""Prints to the terminal. Every string is plain text, so users' words cannot act as markup.

On a terminal, long lines wrap under their own column. In a pipe, a line is never broken.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from rich.console import Console
from rich.text import Text

from hypotree.model.text import one_line

# Text, or text and its style.
Part: TypeAlias = str | tuple[str, str] | Text

_WIDEST_COLUMN = 40
_NARROWEST_WRAP = 24


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def text(*parts: Part) -> Text:
    joined = Text()
    for part in parts:
        if isinstance(part, Text):
            joined.append_text(part)
        else:
            words, style = (part, "") if isinstance(part, str) else part
            joined.append(one_line(words), style)
    return joined


def show(*parts: Part, lead: Part = "", hang: Part | None = None) -> None:
    """Print one line. `lead` starts it; `hang`, or as many spaces, starts each wrapped piece."""
    console, first = _Console(), text(lead)
    pieces = [text(*parts)]
    room = console.width - first.cell_len
    if console.is_terminal and pieces[0].cell_len > room >= _NARROWEST_WRAP:
        pieces = list(pieces[0].wrap(console, room))
    for index, piece in enumerate(pieces):
        line = text((hang or " " * first.cell_len) if index else first, piece)
        line.rstrip()
        console.print(line, soft_wrap=True)


def show_columns(rows: Sequence[Sequence[Part]], indent: int = 0) -> None:
    """Print aligned rows. An overlong cell pushes its own row along, and is never cut."""
    cells = [[text(cell) for cell in row] for row in rows]
    widths = [
        max((cell.cell_len for cell in column if cell.cell_len <= _WIDEST_COLUMN), default=0)
        for column in zip(*cells, strict=True)
    ]
    for *leading, last in cells:
        padded = (
            text(cell, " " * max(width - cell.cell_len, 0), "  ")
            for cell, width in zip(leading, widths, strict=False)
        )
        show(last, lead=text(" " * indent, *padded))


def shown_path(path: Path) -> str:
    """Shorten a path below the working directory, so that a terminal can link it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def show_heading(title: str) -> None:
    show()
    show((title, "bold"))


def show_hint(purpose: str, command: str) -> None:
    show((f"{purpose}:", "dim"))
    show_unbroken("  ", (command, "cyan"))


def show_unbroken(*parts: Part) -> None:
    """Print a line without wrapping it, so that it can be copied."""
    _Console().print(text(*parts), soft_wrap=True)


def show_raw(content: str) -> None:
    """Print text exactly, for programs to read. The caller must have made it safe."""
    sys.stdout.write(content + "\n")
    sys.stdout.flush()


def show_json(value: object) -> None:
    content = json.dumps(value, ensure_ascii=False, indent=2 if sys.stdout.isatty() else None)
    # JSON escapes only the first 32 control characters, and terminals obey others too.
    show_raw("".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in content))


def note(message: str) -> None:
    _to_stderr((message, "dim"))


def warn(message: str) -> None:
    _to_stderr(("warning: ", "yellow"), message)


def complain(message: str, *causes: str) -> None:
    _to_stderr(("error: ", "bold red"), message)
    for cause in causes:
        _to_stderr("  ", cause)


def _to_stderr(*parts: Part) -> None:
    _Console(stderr=True).print(text(*parts), soft_wrap=True)

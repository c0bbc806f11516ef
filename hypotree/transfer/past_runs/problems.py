"""Gathers all that is wrong with a table, so that one refusal can name it."""

from collections.abc import Iterator
from contextlib import contextmanager

from hypotree.model.errors import ListedRefusal, Refusal
from hypotree.model.text import one_line

_MOST_OF_A_COLUMN = 30


class Problems:
    def __init__(self) -> None:
        self._by_column: dict[str | None, dict[str, None]] = {}

    def add(self, problem: str, column: str | None = None) -> None:
        self._by_column.setdefault(column, {})[problem] = None

    @contextmanager
    def noting(self, column: str | None = None) -> Iterator[None]:
        """Note a refusal, and go on after the block."""
        try:
            yield
        except Refusal as refusal:
            self.add(str(refusal), column)

    def refuse_if_any(self) -> None:
        lines: list[str] = []
        for column, problems in self._by_column.items():
            shown = list(problems)[: _MOST_OF_A_COLUMN if column else None]
            lines += shown
            if rest := len(problems) - len(shown):
                lines.append(f"{column!r} has {rest} more.")
        if lines[1:]:
            count = sum(map(len, self._by_column.values()))
            summary = f"{count} problems, so nothing was imported."
            raise ListedRefusal("\n".join([summary, *map(one_line, lines)]))
        if lines:
            raise Refusal(lines[0])

"""A rule file as its author wrote it, which is what a problem must quote."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hypotree.model.rule_problems import RuleProblem

_LONGEST_TEXT = 400


class Complaint(NamedTuple):
    """A problem that has no place yet."""

    message: str
    fix: str


@dataclass(frozen=True)
class Source:
    file: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(): clingo ends a line only at a line feed.
        return self.text.split("\n")

    def problem(self, line: int, complaint: Complaint) -> RuleProblem:
        message, fix = map(_printable, complaint)
        source_line = self.lines[line - 1].rstrip().expandtabs(4)
        return RuleProblem(self.file, line, message, fix, _printable(source_line))


def _printable(text: str) -> str:
    shown = "".join(c if c.isprintable() else "\ufffd" for c in text[:_LONGEST_TEXT])
    return f"{shown}..." if len(text) > _LONGEST_TEXT else shown

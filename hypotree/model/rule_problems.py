"""The problems that checking finds in a project's rule files, as plain data."""

from dataclasses import dataclass
from enum import IntEnum


@dataclass(frozen=True)
class RuleProblem:
    file: str
    line: int
    message: str
    fix: str
    """How to mend it."""
    source_line: str

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    def __str__(self) -> str:
        return " ".join(f"{self.location}: {self.message} {self.fix}".split())


class SliceWidth(IntEnum):
    """How much must be solved together for the rules to hold. A wider slice is never wrong."""

    COMPONENT = 0
    """Nodes joined by edges or a question. Goals join nothing, and are solved apart."""
    THROUGH_GOALS = 1
    """The same, but a goal joins all of its parents."""
    WORKSPACE = 2


@dataclass(frozen=True)
class CheckReport:
    errors: tuple[RuleProblem, ...]
    """Any one of these keeps the rules from being used."""
    notes: tuple[RuleProblem, ...]
    reach: SliceWidth

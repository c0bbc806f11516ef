"""What a check did, and what it found wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from eval.report import show_table

_MOST_FAULTS_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    check: str
    tried: str
    faults: Sequence[str]


def show_outcomes(title: str, outcomes: Sequence[Outcome]) -> None:
    """A table of the checks, and then the first few faults of each."""
    rows = [(each.check, each.tried, len(each.faults)) for each in outcomes]
    show_table(title, ("Check", "Tried", "Faults"), rows)
    for outcome in outcomes:
        for fault in outcome.faults[:_MOST_FAULTS_SHOWN]:
            print(f"{outcome.check}. {fault}")

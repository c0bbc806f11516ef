"""What a check did, and what it found wrong."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    check: str
    tried: str
    faults: Sequence[str]

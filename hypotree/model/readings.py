"""What a node's own results add up to."""

from dataclasses import dataclass
from enum import StrEnum

from hypotree.model.evidence import LoggedEvidence, Override


@dataclass(frozen=True)
class Thresholds:
    """Where results turn into verdicts. They are stored with each rule set.

    A stored rule set's digest covers every field, so one added later must be left out of it.
    """

    default_bar: float = 0.8
    noisy_failure: float = 0.2
    confidence: float = 0.95
    max_samples: int = 50


class Verdict(StrEnum):
    """Each is also the name of the fact that tells the rules of it."""

    PASSED = "passed"
    FAILED = "failed"
    SHORT = "short"
    CONTESTED = "contested"
    SAMPLING = "sampling"


@dataclass(frozen=True, slots=True)
class Reading:
    verdict: Verdict
    depth: int
    basis: tuple[LoggedEvidence, ...]
    at_ceiling: bool = False

    @property
    def newest(self) -> LoggedEvidence:
        return self.basis[-1]


@dataclass(frozen=True, slots=True)
class Standing:
    """All that a node's own record says now."""

    reading: Reading | None = None
    override: Override | None = None
    live: tuple[Reading, ...] = ()
    errors_in_a_row: tuple[LoggedEvidence, ...] = ()
    alpha: float = 1.0
    beta: float = 1.0
    stale: bool = False

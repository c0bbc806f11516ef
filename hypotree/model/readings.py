"""What a node's own results add up to."""

from dataclasses import dataclass
from enum import StrEnum

from hypotree.model.atoms import Atom
from hypotree.model.evidence import LoggedEvidence, Override
from hypotree.model.limits import PositiveCount, Success


@dataclass(frozen=True)
class Thresholds:
    """Where results turn into verdicts. They are stored with each rule set.

    To change how Python reads results, add a field whose default is the old way, and set it in
    `SHIPPED_THRESHOLDS`. Old rule sets then keep their digest and their meaning.
    """

    default_bar: Success
    noisy_failure: Success
    confidence: Success
    max_samples: PositiveCount
    least_values: PositiveCount
    noise_confidence: Success = 0.5
    """How sure it must be that a noisy mean reaches its target. At 0.5 there is no margin."""
    exact_numbers: bool = False
    """Whether a project's rules compute exactly, and not in clingo's 32-bit integers."""


SHIPPED_THRESHOLDS = Thresholds(
    default_bar=0.8,
    noisy_failure=0.2,
    confidence=0.95,
    max_samples=50,
    least_values=3,
    noise_confidence=0.99,
    exact_numbers=True,
)


class Verdict(StrEnum):
    """Each is also the name of the fact that tells the rules of it."""

    PASSED = "passed"
    FAILED = "failed"
    SHORT = "short"
    CONTESTED = "contested"
    SAMPLING = "sampling"
    SEEN = "seen"
    """Of a clue or a check's outcome, which is no verdict on its own node."""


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
class RecordSummary:
    """All that a node's own record says now."""

    reading: Reading | None = None
    override: Override | None = None
    live: tuple[Reading, ...] = ()
    errors_in_a_row: tuple[LoggedEvidence, ...] = ()
    alpha: float = 1.0
    beta: float = 1.0
    stale: bool = False
    findings: tuple[Atom, ...] = ()
    """What else the rules concluded from the record, each without its first argument, the node."""

    @property
    def passed_commit(self) -> str | None:
        passed = self.reading is not None and self.reading.verdict is Verdict.PASSED
        return self.reading.newest.evidence.git_commit if self.reading and passed else None

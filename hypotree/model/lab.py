"""What stands behind a result: its protocol, its run, its reviews and its sources.

All but `Registration` and `Provenance` are part of the stored format: a field's name or default
must never change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from hypotree.model.evidence import Evidence, EvidenceKind
from hypotree.model.limits import Depth, Id, Seconds, Timestamp, Value


@dataclass(frozen=True, slots=True)
class Protocol:
    """How an experiment will be judged. Higher is better if `passes_at` is the higher."""

    node_id: Id
    data: str
    baseline: str
    metric: str
    passes_at: Value
    fails_at: Value
    confounders: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Registration:
    """A protocol as it was registered. `version` counts a node's protocols from 1."""

    id: str
    protocol: Protocol
    version: int
    recorded_at: str
    author: str


@dataclass(frozen=True, slots=True)
class Execution:
    """One run of a command. `exit_code` is None after a time-out, and negative after a signal."""

    exit_code: int | None
    duration_s: Seconds
    stdout_sha256: str
    stderr_sha256: str
    breach: str | None = None
    """How it met a condition for failure, such as `seconds is 13`, whatever its exit code."""

    @property
    def passed(self) -> bool:
        return self.exit_code == 0 and not self.breach


class Naming(IntEnum):
    """How surely a number in a command's output is the metric's. Higher is surer."""

    NONE = 0
    """It is just the last number."""
    AFTER_NUMBER = 1
    """As in `3 errors`."""
    PROGRESS_BAR = 2
    LONGER = 3
    """As in `test loss: 0.3`, for `loss`."""
    EXACT = 4


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The text that a number was taken from."""

    text: str
    naming: Naming = Naming.EXACT
    labels: tuple[str, ...] = ()
    """If it was read under a longer name: the other such names in the output, and that one last."""


@dataclass(frozen=True, slots=True)
class Attestation:
    """What hypotree itself saw of a command, with one execution for each repeat."""

    node_id: Id
    arguments: tuple[str, ...]
    started_at: Timestamp
    executions: tuple[Execution, ...]
    variables: dict[str, str] = field(default_factory=dict)
    values: tuple[Value, ...] = ()
    fault: str | None = None
    files: dict[str, str | None] = field(default_factory=dict)
    """The SHA-256 of each named file afterwards, or None if it could not be read."""
    isolated: bool = False
    git_commit: str | None = None
    git_changes: str | None = None
    depth: Depth | None = None
    numbers: dict[str, Value] = field(default_factory=dict)
    """The named numbers in the output."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of the values and of each of the `numbers`, by name, where there is one."""
    excerpts: dict[str, Excerpt] = field(default_factory=dict)
    """Where the numbers that judge it were read, by name. With repeats, in the last."""
    program: str = ""
    """The start of the command, which says whether two runs print in the same way."""

    def knows_unit_of(self, name: str) -> bool:
        """Whether the unit of that number was logged, or it was seen to have none."""
        return name in self.units or name in self.excerpts

    def mismatch(self, evidence: Evidence) -> str | None:
        """The name of what differs between a result and this run, such as `commit`, or None."""
        if evidence.node_id != self.node_id:
            return "node"
        if (evidence.git_commit, evidence.git_changes) != (self.git_commit, self.git_changes):
            return "commit"
        if self.depth not in (None, evidence.depth):
            return "depth"
        return None if self._gave(evidence) else "outcome"

    def _gave(self, evidence: Evidence) -> bool:
        is_infra = evidence.kind is EvidenceKind.INFRA
        if self.fault or is_infra:
            return bool(self.fault) and is_infra
        exit_code = self.executions[-1].exit_code
        success = None if self.values else float(self.executions[-1].passed)
        counts = (len(self.executions), sum(not each.passed for each in self.executions))
        if evidence.runs and (evidence.runs, evidence.failures) != counts:
            return False
        claimed = evidence.samples if evidence.value is None else (evidence.value,)
        # A metric can decide a reading too, so none may be added to what was seen.
        numbers = {k: v for k, v in (evidence.metrics or {}).items() if isinstance(v, int | float)}
        is_as_seen = numbers.items() <= (self.numbers | {"exit_code": exit_code}).items()
        return is_as_seen and (evidence.success, claimed) == (success, self.values)


class Judgement(StrEnum):
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Review:
    judgement: Judgement
    notes: str = ""


@dataclass(frozen=True, slots=True)
class Source:
    """A URL or a path, which hypotree never follows."""

    location: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Provenance:
    """The protocol, run, reviews and sources of one result.

    `reviews` has each reviewer's latest, including those from before the result was moved.
    """

    registration: Registration | None = None
    protocol_changed: bool = False
    protocol_late: bool = False
    attestation: Attestation | None = None
    attested_by: str | None = None
    mismatch: str | None = None
    reviews: dict[str, Review] = field(default_factory=dict)
    sources: Sequence[Source] = ()

    @property
    def attested_run(self) -> Attestation | None:
        """The cited attestation, if it agrees with the result."""
        return None if self.mismatch else self.attestation

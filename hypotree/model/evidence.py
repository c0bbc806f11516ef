"""Results of experiments, and statuses set by hand. They hold raw values, never verdicts.

`Evidence` is part of the stored format: a field's name or default must never change.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from hypotree.model.limits import (
    LARGEST_VALUE,
    Depth,
    Id,
    PositiveCount,
    Seconds,
    Success,
    Timestamp,
    Value,
)
from hypotree.model.nodes import Status

REMARK_FIELDS = ("notes", "error_type", "message", "source_ref", "artifacts")


class EvidenceKind(StrEnum):
    LOGICAL = "logical"
    INFRA = "infra"


@dataclass(frozen=True, slots=True)
class Evidence:
    id: int
    node_id: Id
    observed_at: Timestamp
    kind: EvidenceKind = EvidenceKind.LOGICAL
    success: Success | None = None
    value: Value | None = None
    samples: tuple[Value, ...] = ()
    depth: Depth = 0
    supersedes: bool = False
    metrics: dict[str, Any] | None = None
    artifacts: tuple[str, ...] = ()
    notes: str | None = None
    source_ref: str | None = None
    duration_s: Seconds | None = None
    error_type: str | None = None
    message: str | None = None
    attestation_id: str | None = None
    request_id: str | None = None
    context_hash: str | None = None
    git_commit: str | None = None
    git_changes: str | None = None
    git_branch: str | None = None
    moved_from: PositiveCount | None = None
    first_author: str | None = None
    """Who recorded it before it was moved."""
    protocol_id: str | None = None

    def values(self, metric_name: str) -> tuple[float, ...]:
        """The measurements of a quantity: the samples, the value, or the metric of that name."""
        named = (self.metrics or {}).get(metric_name)
        if self.samples or self.value is not None:
            return self.samples or (float(self.value or 0),)
        is_number = isinstance(named, int | float) and abs(named) <= LARGEST_VALUE
        return (float(named or 0),) if is_number else ()

    @property
    def successes(self) -> tuple[float, ...]:
        """The scores from 0 to 1: the samples if all lie in that range, or else `success`."""
        if self.samples and all(0 <= sample <= 1 for sample in self.samples):
            return self.samples
        return () if self.success is None else (self.success,)

    @property
    def remarks(self) -> str:
        """All the free text of the `REMARK_FIELDS`."""
        texts = (self.notes, self.error_type, self.message, self.source_ref, *self.artifacts)
        return "\n".join(filter(None, texts))

    @property
    def context(self) -> str:
        """What was under test. Results contradict each other only inside one context."""
        return self.context_hash or "+".join(filter(None, (self.git_commit, self.git_changes)))


@dataclass(frozen=True, slots=True)
class LoggedEvidence:
    evidence: Evidence
    seq: int
    recorded_at: str
    author: str
    retraction: str | None

    @property
    def measured_by(self) -> str:
        """The author who first recorded the result, even if another has moved it since."""
        return self.evidence.first_author or self.author


@dataclass(frozen=True, slots=True)
class Override:
    node_id: str
    status: Status
    reason: str
    seq: int
    recorded_at: str
    author: str


def time_of(entry: LoggedEvidence | Override) -> str:
    """The time by which a node's results and overrides are put in order."""
    return entry.recorded_at if isinstance(entry, Override) else entry.evidence.observed_at

"""Results of experiments, and statuses set by hand. They hold raw values, never verdicts.

`Evidence` is part of the stored format: a field's name or default must never change.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from hypotree.model.limits import (
    LARGEST_VALUE,
    Depth,
    Id,
    PositiveCount,
    RunCount,
    Seconds,
    Success,
    Timestamp,
    Value,
)
from hypotree.model.nodes import Status

# A result that measured exactly one commit has this prefix and that commit as its `context_hash`.
CODE_CONTEXT = "git:"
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
    metric_name: str | None = None
    """The metric that `value` or `samples` measured. None until a goal names it; "" for none."""
    assumes: tuple[Id, ...] = ()
    """The nodes that the measurement relies on, such as "the timer is sound"."""
    outcome: Id | None = None
    """What a check gave."""
    runs: RunCount = 0
    failures: RunCount = 0
    """For several runs at once. `success` is then 1 only if none failed."""
    row_id: str | None = None
    """What the table that it was imported from calls it."""

    @property
    def raw_values(self) -> tuple[float, ...]:
        return self.samples or (() if self.value is None else (self.value,))

    @property
    def is_unnamed(self) -> bool:
        return self.metric_name is None and bool(self.raw_values)

    def values(self, metric_name: str) -> tuple[float, ...]:
        """The measurements of a quantity: the raw values if they are of it, or else its metric."""
        is_raw = self.raw_values and self.metric_name in (None, metric_name)
        return self.raw_values if is_raw else self.metric(metric_name)

    def metric(self, name: str) -> tuple[float, ...]:
        """The number of that name in `metrics`, if there is one."""
        named = (self.metrics or {}).get(name)
        is_number = isinstance(named, int | float) and abs(named) <= LARGEST_VALUE
        return (float(named or 0),) if is_number else ()

    @property
    def successes(self) -> tuple[float, ...]:
        """The scores from 0 to 1: samples in that range that no metric claims, or `success`."""
        if self.runs:
            return (1.0,) * (self.runs - self.failures) + (0.0,) * self.failures
        if self.samples and self.metric_name is None and all(0 <= s <= 1 for s in self.samples):
            return self.samples
        return () if self.success is None else (self.success,)

    @property
    def remarks(self) -> str:
        """All the free text of the `REMARK_FIELDS`."""
        texts = (self.notes, self.error_type, self.message, self.source_ref, *self.artifacts)
        return "\n".join(filter(None, texts))

    @property
    def code_commit(self) -> str | None:
        """The commit that holds the very code that was measured, if the result names one."""
        named = re.fullmatch(f"{CODE_CONTEXT}([0-9a-f]{{7,64}})", self.context_hash or "")
        return named[1] if named else None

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


@dataclass(frozen=True, slots=True)
class LiveRecord:
    """The part of a node's record that has not lapsed, oldest first."""

    results: tuple[LoggedEvidence, ...] = ()
    override: Override | None = None
    """The last override, if no result came after it."""
    errors: tuple[LoggedEvidence, ...] = ()
    """The infrastructure errors since the last result or override."""
    restart: LoggedEvidence | Override | None = None
    """The last entry that set aside all that came before it."""

    @classmethod
    def of(cls, record: Iterable[LoggedEvidence | Override]) -> "LiveRecord":
        """Results lapse when a later one supersedes them, or the node is set to UNTESTED."""
        results: list[LoggedEvidence] = []
        errors: list[LoggedEvidence] = []
        restart: LoggedEvidence | Override | None = None
        override = None
        for entry in sorted(record, key=lambda entry: (time_of(entry), entry.seq)):
            if isinstance(entry, Override):
                override, errors = entry, []
                if entry.status is Status.UNTESTED:
                    results, restart = [], entry
            elif entry.evidence.kind is EvidenceKind.INFRA:
                errors.append(entry)
            else:
                override, errors = None, []
                if entry.evidence.supersedes:
                    results, restart = [], entry
                results.append(entry)
        return cls(tuple(results), override, tuple(errors), override or restart)

"""The entries of the log. Everything that is believed follows from these.

This is the stored format. To change the meaning of a payload, raise `PAYLOAD_VERSION` and
keep reading the old one.
"""

from dataclasses import dataclass
from typing import TypeAlias

from hypotree.model.evidence import Evidence
from hypotree.model.handover import Checkpoint
from hypotree.model.lab import Attestation, Protocol, Review, Source
from hypotree.model.limits import Count, Id, PositiveCount, Seconds, Timestamp
from hypotree.model.nodes import Edge, Node, Status, Steering
from hypotree.model.readings import Thresholds

PAYLOAD_VERSION = 1


@dataclass(frozen=True, slots=True)
class NodeDeclared:
    """A new hypothesis. Whatever was recorded under its id before no longer counts."""

    node: Node


@dataclass(frozen=True, slots=True)
class NodeAmended:
    node: Node
    reason: str


@dataclass(frozen=True, slots=True)
class NodeArchived:
    node_id: str
    reason: str


@dataclass(frozen=True, slots=True)
class EdgeAdded:
    edge: Edge


@dataclass(frozen=True, slots=True)
class EdgeRemoved:
    edge: Edge
    reason: str


@dataclass(frozen=True, slots=True)
class EvidenceRecorded:
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class EvidenceRetracted:
    evidence_id: PositiveCount
    reason: str


@dataclass(frozen=True, slots=True)
class ValuesNamed:
    """Results that were recorded before a goal said what they measure. "" names no metric."""

    evidence_ids: tuple[PositiveCount, ...]
    metric_name: str


@dataclass(frozen=True, slots=True)
class StatusOverridden:
    node_id: str
    status: Status
    reason: str


@dataclass(frozen=True, slots=True)
class NodeSteered:
    node_id: str
    mode: Steering
    reason: str


@dataclass(frozen=True, slots=True)
class ProtocolRegistered:
    """`protocol_id` is the hash of its content. It replaces the node's earlier protocol."""

    protocol_id: str
    protocol: Protocol


@dataclass(frozen=True, slots=True)
class RunAttested:
    attestation_id: str
    attestation: Attestation


@dataclass(frozen=True, slots=True)
class EvidenceReviewed:
    """The event's author is the reviewer."""

    node_id: str
    evidence_id: PositiveCount
    review: Review


@dataclass(frozen=True, slots=True)
class SourceAttached:
    node_id: str
    evidence_id: PositiveCount
    source: Source


@dataclass(frozen=True, slots=True)
class CheckpointSaved:
    """`checkpoint_id` is the hash of its content and of the event's author."""

    checkpoint_id: str
    checkpoint: Checkpoint


@dataclass(frozen=True, slots=True)
class GoalDelegated:
    """The event's author hands a goal to an agent. If it is out already, its budget changes."""

    goal_id: Id
    parent_goal_id: Id
    agent: Id
    budget: PositiveCount


@dataclass(frozen=True, slots=True)
class GoalReturned:
    """A delegation ends, because its goal or one above it was met or taken back."""

    goal_id: Id


@dataclass(frozen=True, slots=True)
class CheckoutMoved:
    git_commit: str


@dataclass(frozen=True, slots=True)
class DateMoved:
    """The date in UTC. It is logged only while a rule reads `age_days`."""

    day: Timestamp
    """Its midnight."""


@dataclass(frozen=True, slots=True)
class RulesAdopted:
    """The whole rule set from here on. `folder` names the project that it came from."""

    digest: str
    release: str
    builtin: dict[str, str]
    project: dict[str, str]
    thresholds: Thresholds
    folder: str | None = None
    folder_digest: str | None = None
    seconds: Seconds = 0
    megabytes: Count = 0
    """The limits that it was accepted under. A client with lower ones must not reject it."""


@dataclass(frozen=True, slots=True)
class RulesRejected:
    """A rule set failed its check or its limits, and is not tried again until it changes."""

    digest: str
    problems: tuple[str, ...]
    folder: str | None = None
    folder_digest: str | None = None


Payload: TypeAlias = (
    NodeDeclared
    | NodeAmended
    | NodeArchived
    | EdgeAdded
    | EdgeRemoved
    | EvidenceRecorded
    | EvidenceRetracted
    | ValuesNamed
    | StatusOverridden
    | NodeSteered
    | ProtocolRegistered
    | RunAttested
    | EvidenceReviewed
    | SourceAttached
    | CheckpointSaved
    | GoalDelegated
    | GoalReturned
    | CheckoutMoved
    | DateMoved
    | RulesAdopted
    | RulesRejected
)

PAYLOAD_TYPES: dict[str, type[Payload]] = {
    "node_declared": NodeDeclared,
    "node_amended": NodeAmended,
    "node_archived": NodeArchived,
    "edge_added": EdgeAdded,
    "edge_removed": EdgeRemoved,
    "evidence_recorded": EvidenceRecorded,
    "evidence_retracted": EvidenceRetracted,
    "values_named": ValuesNamed,
    "status_overridden": StatusOverridden,
    "node_steered": NodeSteered,
    "protocol_registered": ProtocolRegistered,
    "run_attested": RunAttested,
    "evidence_reviewed": EvidenceReviewed,
    "source_attached": SourceAttached,
    "checkpoint_saved": CheckpointSaved,
    "goal_delegated": GoalDelegated,
    "goal_returned": GoalReturned,
    "checkout_moved": CheckoutMoved,
    "date_moved": DateMoved,
    "rules_adopted": RulesAdopted,
    "rules_rejected": RulesRejected,
}
_TYPE_NAMES = {payload_type: name for name, payload_type in PAYLOAD_TYPES.items()}


@dataclass(frozen=True, slots=True)
class Event:
    """The rules run once after each `batch`, which is named by its first sequence number."""

    seq: int
    batch: int
    recorded_at: str
    author: str
    payload: Payload

    @property
    def type(self) -> str:
        return _TYPE_NAMES[type(self.payload)]

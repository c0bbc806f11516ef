"""What is believed about a node, and how that changes."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.model.atoms import Atom
from hypotree.model.nodes import Status
from hypotree.model.readings import Verdict

OBSERVED_REASONS = frozenset(
    {"passed", "failed", "fell_short", "maybe_short", "measured", "contested"}
)
OVERRIDE_REASON = "override"
CONVICTED = "convicted"
RULED_OUT = "ruled_out"
GROUNDS_WITHDRAWN = "grounds_withdrawn"


class Conclusion(NamedTuple):
    """What the rules derive about one node. `findings` are the atoms beside its status."""

    status: Status = Status.UNTESTED
    reason: str = ""
    offered_depth: int | None = None
    findings: tuple[Atom, ...] = ()


class Belief(NamedTuple):
    """A node's stored status, with a summary of its record."""

    node_id: str
    status: Status
    reason: str
    is_goal: bool
    question: str | None
    offered_depth: int | None
    preferred: bool
    prior: float | None
    cost: float | None
    verdict: Verdict | None
    depth: int
    alpha: float
    beta: float
    readings: int
    errors_in_a_row: int
    stale: bool
    at_ceiling: bool
    is_check: bool

    @property
    def posterior_mean(self) -> float:
        return self.alpha / (self.alpha + self.beta)


@dataclass(frozen=True, slots=True)
class Change:
    node_id: str
    before: Status
    after: Status
    reason: str


def net_of(changes: Iterable[Change]) -> list[Change]:
    """One change a node, from its first status to its last. Measured nodes come first."""
    net: dict[str, Change] = {}
    for change in changes:
        before = net.get(change.node_id, change).before
        reason = change.reason or GROUNDS_WITHDRAWN
        net[change.node_id] = Change(change.node_id, before, change.after, reason)
    moved = [change for change in net.values() if change.before is not change.after]
    return sorted(moved, key=lambda change: change.reason not in OBSERVED_REASONS)


class Interval(NamedTuple):
    """A time in which a node held one status for one reason. It ends where the next begins."""

    node_id: str
    status: Status
    reason: str
    previous: Status | None
    from_seq: int
    from_time: str
    to_seq: int | None
    rules: str


def shown_status(belief: Belief, leased: Container[str]) -> Status:
    """A lease shows as IN_PROGRESS. It is an overlay, never a fact or a part of history."""
    waiting = belief.status is Status.UNTESTED and belief.node_id in leased
    return Status.IN_PROGRESS if waiting else belief.status

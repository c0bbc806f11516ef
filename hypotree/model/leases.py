"""Who is asking, and what they have been handed to test."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Caller:
    """`author` outlives a restart, and signs events. `owner` tells running agents apart.

    The rest finds the leases of a dead process.
    """

    author: str
    owner: str
    client: str | None = None
    host: str | None = None
    pid: int | None = None


class LeaseState(StrEnum):
    OPEN = "open"
    USED = "used"
    RELEASED = "released"


class Lease(NamedTuple):
    claim_id: str
    node_id: str
    owner: str
    client: str | None
    host: str | None
    pid: int | None
    claimed_at: str
    expires_at: float
    state: LeaseState

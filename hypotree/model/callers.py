"""Who is asking, what they may do, and the work that is leased to them."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from hypotree.model.errors import Forbidden

UNKNOWN_CHANGES = "unknown-"
"""Random digits follow this in `GitContext.changes` when git could not list the edits."""


class Replies(StrEnum):
    """The form of replies that a caller gets."""

    FULL = "full"
    BRIEF = "brief"


class TokenScope(StrEnum):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"


@dataclass(frozen=True, slots=True)
class GitContext:
    """What was checked out where a result was measured."""

    commit: str | None = None
    branch: str | None = None
    changes: str | None = None


@dataclass(frozen=True, slots=True)
class Caller:
    """`author` outlives a restart, and signs events. `owner` tells running agents apart.

    `client`, `host` and `pid` find the leases of a dead process. Only a remote caller has a
    `scope` and brings its own `git`: a local one holds the store itself, and so every right.
    """

    author: str
    owner: str
    client: str | None = None
    host: str | None = None
    pid: int | None = None
    scope: TokenScope | None = None
    git: GitContext = GitContext()

    @property
    def names(self) -> tuple[str, str]:
        """Nameless agents of one client share an author. Only `owner` singles one out."""
        return self.author, self.owner

    @property
    def is_remote(self) -> bool:
        return self.scope is not None

    @property
    def may_write(self) -> bool:
        return self.scope is not TokenScope.READ

    def check_may_write(self) -> None:
        if not self.may_write:
            raise Forbidden(f"The token of {self.author} may only read. Ask for a write token.")

    def check_may_touch(self, belongs_to: Collection[str], deed: str) -> None:
        """`belongs_to` names the authors or owners of a result or a lease."""
        if self.scope not in (None, TokenScope.ADMIN) and self.author not in belongs_to:
            raise Forbidden(f"Only an admin or {min(belongs_to)} may {deed}. Send them a message.")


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

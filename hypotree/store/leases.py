"""Leases. They are working state, outside the log: no belief depends on them."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass

from hypotree.model.callers import Caller, Lease, LeaseState
from hypotree.model.errors import Refusal
from hypotree.store.database import Database, Row

_LEASES = f"SELECT {', '.join(Lease._fields)} FROM leases"


@dataclass(frozen=True)
class Leases:
    db: Database

    def grant(self, node_id: str, caller: Caller, seconds: float) -> Lease:
        lease = Lease(
            secrets.token_hex(8),
            node_id,
            caller.owner,
            caller.client,
            caller.host,
            caller.pid,
            self.db.now(),
            self.db.clock() + seconds,
            LeaseState.OPEN,
        )
        self.db.run("INSERT INTO leases VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'open')", *lease[:-1])
        return lease

    def extend(self, claim_id: str, seconds: float) -> None:
        expires_at = self.db.clock() + seconds
        self.db.run("UPDATE leases SET expires_at = ? WHERE claim_id = ?", expires_at, claim_id)

    def end(self, claim_ids: Collection[str], state: LeaseState) -> None:
        self.db.run("UPDATE leases SET state = ? WHERE claim_id IN ?", state.value, list(claim_ids))

    def find(self, claim_id: str) -> Lease | None:
        rows = self.db.rows(f"{_LEASES} WHERE claim_id = ?", claim_id)
        return _lease(rows[0]) if rows else None

    def get(self, claim_id: str) -> Lease:
        if lease := self.find(claim_id):
            return lease
        raise Refusal(
            f"There is no claim {claim_id!r}. Copy the claim_id exactly, or leave it out."
        )

    def active(self) -> list[Lease]:
        rows = self.db.rows(f"{_LEASES} WHERE state = 'open' AND expires_at > ?", self.db.clock())
        return sorted(map(_lease, rows), key=lambda lease: lease.claimed_at)

    def active_on(self, node_id: str) -> list[Lease]:
        rows = self.db.rows(f"{_LEASES} WHERE node_id = ?", node_id)
        return [lease for lease in map(_lease, rows) if self.seconds_left(lease)]

    def seconds_left(self, lease: Lease) -> float:
        return (
            max(0.0, lease.expires_at - self.db.clock()) if lease.state is LeaseState.OPEN else 0.0
        )

    def first_granted(self, node_id: str) -> str | None:
        at: str | None = self.db.value(
            "SELECT min(claimed_at) FROM leases WHERE node_id = ?", node_id
        )
        return at


def _lease(row: Row) -> Lease:
    return Lease._make((*row[:-1], LeaseState(row[-1])))

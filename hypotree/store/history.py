"""The interval in which each status was held."""

from collections.abc import Collection
from dataclasses import dataclass

from hypotree.model.beliefs import Conclusion, Interval
from hypotree.model.events import Event
from hypotree.model.nodes import Status
from hypotree.store.database import Database, Row
from hypotree.store.slices import StoredNode

_INTERVALS = f"SELECT {', '.join(Interval._fields)} FROM history"
_STATUSES = {status.value: status for status in Status}


@dataclass(frozen=True)
class History:
    db: Database

    def begin(
        self, event: Event, rules: str, moved: Collection[tuple[StoredNode, Conclusion]]
    ) -> None:
        self.end(event, [old.node_id for old, _ in moved if old.status])
        when = (event.seq, event.recorded_at)
        self.db.run_many(
            "INSERT INTO history VALUES (?, ?, ?, NULL, ?, ?, ?, ?)",
            (
                (old.node_id, *when, new.status.value, new.reason, old.status, rules)
                for old, new in moved
            ),
        )

    def end(self, event: Event, ids: list[str]) -> None:
        self.db.run(
            "UPDATE history SET to_seq = ? WHERE node_id IN ? AND to_seq IS NULL", event.seq, ids
        )

    def replace_with(self, other: "History", until_seq: int) -> None:
        self.db.run("DELETE FROM history")
        rows = other.db.rows(
            "SELECT node_id, from_seq, from_time, CASE WHEN to_seq <= ? THEN to_seq END, status, "
            "reason, previous, rules FROM history WHERE from_seq <= ?",
            *(until_seq, until_seq),
        )
        self.db.run_many("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def held_at(self, time: str) -> dict[str, Interval]:
        rows = self.db.rows(
            f"{_INTERVALS} WHERE from_time <= ? AND (to_seq IS NULL OR to_seq > "
            "(SELECT coalesce(max(seq), 0) FROM events WHERE recorded_at <= ?)) ORDER BY from_seq",
            *(time, time),
        )
        return {row[0]: _interval(row) for row in rows}

    def of(self, ids: Collection[str]) -> list[Interval]:
        rows = self.db.rows(f"{_INTERVALS} WHERE node_id IN ? ORDER BY from_seq", list(ids))
        return [_interval(row) for row in rows]

    def moves(self) -> list[Interval]:
        """Every interval of every hypothesis, oldest first, except a new node's UNTESTED."""
        rows = self.db.rows(
            f"{_INTERVALS} WHERE (status != 'UNTESTED' OR previous IS NOT NULL) "
            # What came before a node's position happened to an archived node of the same id.
            "AND from_seq >= (SELECT position FROM beliefs "
            "WHERE beliefs.node_id = history.node_id AND is_goal + is_check = 0) "
            "ORDER BY from_seq, node_id"
        )
        return [_interval(row) for row in rows]


def _interval(row: Row) -> Interval:
    return Interval(row[0], _STATUSES[row[1]], row[2], _STATUSES.get(row[3]), *row[4:])

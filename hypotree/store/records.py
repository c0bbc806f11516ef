"""The projection of evidence and overrides."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from hypotree.model import codec
from hypotree.model.errors import Refusal
from hypotree.model.events import Event, StatusOverridden
from hypotree.model.evidence import Evidence, LoggedEvidence, Override
from hypotree.model.nodes import Status
from hypotree.store.database import Database, Row

_EVIDENCE = "SELECT evidence.body, seq, recorded_at, author, retraction FROM evidence"
# What was recorded before a node was last declared does not count for it.
_COUNTS = "JOIN nodes ON nodes.id = node_id AND seq > declared_seq"


@dataclass(frozen=True)
class Records:
    db: Database

    def add(self, event: Event, evidence: Evidence) -> None:
        self.db.run(
            "INSERT INTO evidence VALUES (?, ?, ?, ?, ?, ?, ?, NULL, NULL, ?)",
            *(evidence.id, evidence.node_id, event.seq, event.recorded_at, event.author),
            *(evidence.kind.value, evidence.request_id, codec.encode(evidence)),
        )

    def retract(self, event: Event, evidence_id: int, reason: str) -> None:
        self.db.run(
            "UPDATE evidence SET retraction = ?, retracted_at = ? WHERE id = ?",
            *(reason, event.recorded_at, evidence_id),
        )

    def name_values(self, ids: Collection[int], metric_name: str) -> list[str]:
        """Say what these results measured. Returns their nodes."""
        found = [logged.evidence for logged in self.by_ids(ids)]
        self.db.run_many(
            "UPDATE evidence SET body = ? WHERE id = ?",
            ((codec.encode(replace(each, metric_name=metric_name)), each.id) for each in found),
        )
        return [each.node_id for each in found]

    def override(self, event: Event, override: StatusOverridden) -> None:
        self.db.run(
            "INSERT INTO overrides VALUES (?, ?, ?, ?, ?, ?)",
            *(override.node_id, event.seq, override.status.value, override.reason),
            *(event.recorded_at, event.author),
        )

    def last_id(self) -> int:
        return int(self.db.value("SELECT max(id) FROM evidence") or 0)

    def get(self, evidence_id: int) -> LoggedEvidence:
        if rows := self.db.rows(f"{_EVIDENCE} WHERE id = ?", evidence_id):
            return _logged(rows[0])
        raise Refusal(f"There is no result {evidence_id}. A node's evidence history has the ids.")

    def by_ids(self, ids: Collection[int]) -> list[LoggedEvidence]:
        """Those that exist, newest first."""
        rows = self.db.rows(f"{_EVIDENCE} WHERE id IN ? ORDER BY id DESC", list(ids)) if ids else []
        return [_logged(row) for row in rows]

    def origins(self, logged: LoggedEvidence) -> list[LoggedEvidence]:
        """What a result was before each of its moves, oldest first."""
        chain = [logged]
        while (moved := chain[-1].evidence).moved_from and (
            rows := self.db.rows(f"{_EVIDENCE} WHERE id = ? AND id < ?", moved.moved_from, moved.id)
        ):
            chain.append(_logged(rows[0]))
        return chain[:0:-1]

    def sent_as(self, node_id: str, request_id: str) -> list[LoggedEvidence]:
        rows = self.db.rows(
            f"{_EVIDENCE} {_COUNTS} WHERE node_id = ? AND request_id = ? AND retraction IS NULL "
            "ORDER BY evidence.id",
            *(node_id, request_id),
        )
        return [_logged(row) for row in rows]

    def sent_with_prefix(self, prefix: str) -> list[Evidence]:
        """The results that stand and whose request_id starts like this, oldest first."""
        rows = self.db.rows(
            f"{_EVIDENCE} {_COUNTS} WHERE request_id LIKE ? AND retraction IS NULL "
            "ORDER BY evidence.id",
            f"{prefix}%",
        )
        return [_logged(row).evidence for row in rows]

    def nodes_sent_as(self, request_id: str) -> list[str]:
        """The nodes with a result of this request_id. A resent clue or change names no node."""
        sql = f"SELECT node_id FROM evidence {_COUNTS} WHERE request_id = ? AND retraction IS NULL"
        return self.db.column(sql, request_id)

    def history(self, node_id: str, limit: int, offset: int) -> list[LoggedEvidence]:
        """All that was ever recorded under this id, newest first."""
        rows = self.db.rows(
            f"{_EVIDENCE} WHERE node_id = ? ORDER BY id DESC LIMIT ? OFFSET ?",
            *(node_id, limit, offset),
        )
        return [_logged(row) for row in rows]

    def retracted(self, ids: Collection[str] | None) -> list[tuple[LoggedEvidence, str]]:
        """The retracted results of these nodes, or of all, and when that was. The latest first."""
        sql = (
            "SELECT body, seq, recorded_at, author, retraction, retracted_at FROM evidence "
            "WHERE retraction IS NOT NULL {} ORDER BY retracted_at DESC, id DESC"
        )
        if ids is None:
            rows = self.db.rows(sql.format(""))
        else:
            rows = self.db.rows(sql.format("AND node_id IN ?"), list(ids))
        return [(_logged(row[:-1]), row[-1]) for row in rows]

    def history_length(self, node_id: str) -> int:
        return int(self.db.value("SELECT count(*) FROM evidence WHERE node_id = ?", node_id))

    def counts_from(self, node_id: str) -> int | None:
        """The sequence number before which nothing on this node counts; None once archived."""
        seq: int | None = self.db.value("SELECT declared_seq FROM nodes WHERE id = ?", node_id)
        return seq

    def newest_live(self, author: str) -> LoggedEvidence | None:
        rows = self.db.rows(
            f"{_EVIDENCE} {_COUNTS} WHERE retraction IS NULL AND author = ? "
            "ORDER BY evidence.id DESC LIMIT 1",
            author,
        )
        return _logged(rows[0]) if rows else None

    def live(self, ids: Collection[str]) -> dict[str, list[LoggedEvidence | Override]]:
        """The evidence and overrides that count, by node, in no order."""
        found: dict[str, list[LoggedEvidence | Override]] = defaultdict(list)
        for row in self.db.rows(
            f"{_EVIDENCE} {_COUNTS} WHERE node_id IN ? AND retraction IS NULL", list(ids)
        ):
            logged = _logged(row)
            found[logged.evidence.node_id].append(logged)
        for node_id, status, *rest in self.db.rows(
            "SELECT node_id, status, reason, seq, recorded_at, author "
            f"FROM overrides {_COUNTS} WHERE node_id IN ?",
            list(ids),
        ):
            found[node_id].append(Override(node_id, Status(status), *rest))
        return found

    def probes(self, as_of: str, without: Collection[int] = ()) -> list[tuple[str, str]]:
        """The node and time of every experiment whose result stood at that time."""
        rows = self.db.rows(
            "SELECT node_id, recorded_at FROM evidence WHERE kind = 'logical' "
            "AND recorded_at <= ? AND (retracted_at IS NULL OR retracted_at > ?) AND NOT id IN ?",
            *(as_of, as_of, list(without)),
        )
        return [(node_id, recorded_at) for node_id, recorded_at in rows]

    def time_span(self, node_id: str) -> tuple[str | None, str | None]:
        [(first, last)] = self.db.rows(
            f"SELECT min(recorded_at), max(recorded_at) FROM evidence {_COUNTS} "
            "WHERE node_id = ? AND retraction IS NULL",
            node_id,
        )
        return first, last


def _logged(row: Row) -> LoggedEvidence:
    return LoggedEvidence(codec.decode(Evidence, row[0]), *row[1:])

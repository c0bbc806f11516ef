"""The append-only log, and the rule sets and checkouts that it has put in force."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from hypotree.model import codec
from hypotree.model.codec import encode
from hypotree.model.errors import StoreError
from hypotree.model.events import (
    PAYLOAD_TYPES,
    PAYLOAD_VERSION,
    CheckoutMoved,
    DateMoved,
    Event,
    RulesAdopted,
    RulesRejected,
)
from hypotree.model.readings import SHIPPED_THRESHOLDS, Thresholds
from hypotree.store.database import Database, Row

_EVENTS = "SELECT seq, batch, recorded_at, author, type, version, payload FROM events"
_PAGE = 2000


@dataclass(frozen=True)
class Log:
    db: Database

    def append(self, *events: Event) -> None:
        self.db.run_many(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    e.seq,
                    e.batch,
                    e.recorded_at,
                    e.author,
                    e.type,
                    PAYLOAD_VERSION,
                    encode(e.payload),
                )
                for e in events
            ),
        )

    def last_restructuring(self) -> tuple[object, ...]:
        """Names the last event that may have changed the graph's shape."""
        rows = self.db.rows(
            "SELECT seq, recorded_at FROM events WHERE type IN ('node_declared', 'node_amended', "
            "'node_archived', 'edge_added', 'edge_removed', 'rules_adopted') "
            "ORDER BY seq DESC LIMIT 1"
        )
        return rows[0] if rows else ()

    def end(self) -> tuple[int, str]:
        """The sequence number and time of the last event."""
        rows = self.db.rows("SELECT seq, recorded_at FROM events ORDER BY seq DESC LIMIT 1")
        return (rows[0][0], rows[0][1]) if rows else (0, "")

    def time_of(self, seq: int) -> str | None:
        time: str | None = self.db.value("SELECT recorded_at FROM events WHERE seq = ?", seq)
        return time

    def times(self) -> list[str]:
        """Each time at which something was logged, oldest first."""
        return self.db.column("SELECT DISTINCT recorded_at FROM events ORDER BY recorded_at")

    def last_seq_by(self, time: str) -> int:
        """The end of the last batch that had begun by then."""
        sql = """SELECT max(seq) FROM events
            WHERE batch <= (SELECT max(batch) FROM events WHERE recorded_at <= ?)"""
        return int(self.db.value(sql, time) or 0)

    def events(self, after: int = 0) -> Iterator[Event]:
        while rows := self.db.rows(f"{_EVENTS} WHERE seq > ? ORDER BY seq LIMIT ?", after, _PAGE):
            yield from map(_event, rows)
            after = rows[-1][0]

    def newest(self, limit: int, offset: int = 0) -> list[Event]:
        rows = self.db.rows(f"{_EVENTS} ORDER BY seq DESC LIMIT ? OFFSET ?", limit, offset)
        return [_event(row) for row in rows]

    def note_rules(self, event: Event, adopted: RulesAdopted) -> None:
        self.db.run(
            "INSERT INTO rule_sets VALUES (?, ?, ?, ?, 0)",
            *(event.seq, adopted.digest, adopted.seconds, adopted.megabytes),
        )
        self._note_folder(adopted, ())

    def note_rejection(self, rejected: RulesRejected) -> None:
        self.db.run("UPDATE rule_sets SET failed = 1 WHERE digest = ?", rejected.digest)
        self._note_folder(rejected, rejected.problems)

    def _note_folder(self, rules: RulesAdopted | RulesRejected, problems: tuple[str, ...]) -> None:
        if rules.folder:
            self.db.run("DELETE FROM rule_folders WHERE folder = ?", rules.folder)
            self.db.run(
                "INSERT INTO rule_folders VALUES (?, ?, ?)",
                *(rules.folder, rules.folder_digest or "", json.dumps(problems)),
            )

    def last_seen(self, folder: str) -> tuple[str, list[str]]:
        """The digest of a project folder's rules when last judged, and what was wrong with them."""
        rows = self.db.rows("SELECT digest, problems FROM rule_folders WHERE folder = ?", folder)
        return (rows[0][0], json.loads(rows[0][1])) if rows else ("", [])

    def rules_digest(self) -> str | None:
        return key[0] if (key := self.rules_key()) else None

    def rules_key(self) -> Row | None:
        """The digest and the limits of the rules in force, which is quicker than reading them."""
        sql = "SELECT digest, seconds, megabytes FROM rule_sets ORDER BY seq DESC LIMIT 1"
        return next(iter(self.db.rows(sql)), None)

    def rules(self) -> RulesAdopted | None:
        return self._adopted_at(self.db.value("SELECT max(seq) FROM rule_sets"))

    def rules_author(self) -> str | None:
        sql = "SELECT author FROM events WHERE seq = (SELECT max(seq) FROM rule_sets)"
        author: str | None = self.db.value(sql)
        return author

    def thresholds(self) -> Thresholds:
        return adopted.thresholds if (adopted := self.rules()) else SHIPPED_THRESHOLDS

    def last_good_rules(self, other_than: str) -> RulesAdopted | None:
        sql = "SELECT max(seq) FROM rule_sets WHERE failed = 0 AND digest != ?"
        return self._adopted_at(self.db.value(sql, other_than))

    def _adopted_at(self, seq: int | None) -> RulesAdopted | None:
        payload = self.db.value("SELECT payload FROM events WHERE seq = ?", seq)
        return codec.decode(RulesAdopted, payload) if payload else None

    def note_checkout(self, event: Event, moved: CheckoutMoved) -> None:
        self.db.run("INSERT INTO checkouts VALUES (?, ?)", event.seq, moved.git_commit)

    def day(self) -> str | None:
        """The date that the rules were last told."""
        sql = "SELECT payload FROM events WHERE type = 'date_moved' ORDER BY seq DESC LIMIT 1"
        return codec.decode(DateMoved, payload).day if (payload := self.db.value(sql)) else None

    def checkout(self) -> str | None:
        commit: str | None = self.db.value(
            "SELECT git_commit FROM checkouts ORDER BY seq DESC LIMIT 1"
        )
        return commit


def _event(row: Row) -> Event:
    seq, batch, recorded_at, author, name, version, payload = row
    if name not in PAYLOAD_TYPES or version > PAYLOAD_VERSION:
        raise StoreError(
            f"Event {seq} ({name}) was written by a newer hypotree. Upgrade to read it."
        )
    return Event(seq, batch, recorded_at, author, codec.decode(PAYLOAD_TYPES[name], payload))

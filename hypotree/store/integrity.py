"""What is wrong with a store, in words. Each check needs a transaction around it."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator

from hypotree.model import codec
from hypotree.model.events import PAYLOAD_TYPES, PAYLOAD_VERSION
from hypotree.model.text import count_of, quoted
from hypotree.store import tables
from hypotree.store.database import Database, Row
from hypotree.store.sqlite import Sqlite

_MOST_FAULTS = 10
# A component's number is arbitrary, as it depends on the order in which components merged.
_INSIGNIFICANT = {("beliefs", "component")}


def file_faults(db: Database) -> list[str]:
    if not isinstance(db, Sqlite):
        return []
    try:
        found = db.column("SELECT CAST(integrity_check AS BLOB) FROM pragma_integrity_check")
    except sqlite3.DatabaseError as error:  # Some damage stops the check, and yet spares the log.
        if isinstance(error, sqlite3.OperationalError):
            raise
        return [f"SQLite reports: {error}"]
    lines = [line for text in found for line in text.decode(errors="replace").splitlines()]
    faults = [f"SQLite reports: {line}" for line in lines if not line.startswith(("ok", "***"))]
    return faults[:_MOST_FAULTS]


def schema_faults(db: Database) -> list[str]:
    return [f"The {each.kind} {each.name} is missing." for each in tables.missing_from(db)]


def log_faults(db: Database) -> list[str]:
    faults: list[str] = []
    previous: Row = (0, 0)
    texts = ", ".join(map(db.as_bytes, ("type", "payload", "recorded_at || author")))
    for row in db.stream(f"SELECT seq, batch, version, {texts} FROM events ORDER BY seq"):
        faults += _event_faults(row, *previous)
        previous = row[:2]
    return faults[:_MOST_FAULTS]


def difference(table: str, *, stored: Database, replayed: Database) -> str | None:
    names = [c for c in tables.columns(table) if (table, c) not in _INSIGNIFICANT]
    # A column of SQLite can hold any type, and text that is not UTF-8.
    raw = isinstance(stored, Sqlite)
    balance = Counter(_comparable(stored, table, names, raw=raw))
    balance.subtract(_comparable(replayed, table, names, raw=raw))
    if not (unmatched := +balance + -balance):
        return None
    keys = sorted({_readable(row[0])[:80] for row in unmatched})
    rows = count_of(max((+balance).total(), (-balance).total()), "row")
    return f"The table {table} differs from a replay of the log in {rows}: {quoted(keys)}."


def _comparable(db: Database, table: str, names: list[str], *, raw: bool) -> Iterator[Row]:
    values = [db.as_bytes(f"quote({name})") if raw else name for name in names]
    if names[-1] != "body":
        rows = db.stream(f"SELECT {', '.join(values)} FROM {table}")
        return _with_facts_sorted(rows, names.index("facts")) if "facts" in names else rows
    rows = db.stream(f"SELECT {', '.join(values[:-1])}, {db.as_bytes('body')} FROM {table}")
    return ((*row[:-1], _normalised_json(row[-1])) for row in rows)


def _with_facts_sorted(rows: Iterator[Row], at: int) -> Iterator[Row]:
    """Releases write the same facts in different orders."""
    return ((*row[:at], *row[at + 1 :], *sorted(_readable(row[at]).split(")."))) for row in rows)


def _normalised_json(body: bytes) -> object:
    """Releases of pydantic spell one number in different ways."""
    try:
        return json.dumps(json.loads(body))
    except (ValueError, TypeError):
        return body


def _readable(key: object) -> str:
    return key.decode(errors="replace").strip("'") if isinstance(key, bytes) else str(key)


def _event_faults(row: Row, previous_seq: int, previous_batch: int) -> Iterator[str]:
    seq, batch, version, name, payload, signature = row
    if seq != previous_seq + 1:
        yield f"The log lacks {count_of(seq - previous_seq - 1, 'event')} before event {seq}."
    elif batch not in (seq, previous_batch):
        yield f"Event {seq} belongs to no batch."
    try:
        signature.decode()
        kind = PAYLOAD_TYPES.get(name.decode())
        if kind and version <= PAYLOAD_VERSION:
            codec.decode(kind, payload.decode())
        else:
            yield f"Event {seq} is damaged, or was written by a newer hypotree."
    except (ValueError, TypeError, AttributeError):
        yield f"Event {seq} cannot be decoded."

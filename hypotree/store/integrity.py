"""What is wrong with a store, in words. Each check needs a transaction around it."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

from hypotree.model import codec
from hypotree.model.events import PAYLOAD_TYPES, PAYLOAD_VERSION
from hypotree.model.prose import counted, some
from hypotree.store import tables
from hypotree.store.database import Database, Row

_MOST_FAULTS = 10
# Labels are arbitrary, and depend on the order in which components merged.
_INSIGNIFICANT = {("beliefs", "component")}
_EVENTS = """SELECT seq, batch, version, CAST(type AS BLOB), CAST(payload AS BLOB),
    CAST(recorded_at || actor AS BLOB) FROM events ORDER BY seq"""


def file_faults(db: Database) -> list[str]:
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
    for row in db.stream(_EVENTS):
        faults += _event_faults(row, *previous)
        previous = row[:2]
    return faults[:_MOST_FAULTS]


def difference(table: str, *, stored: Database, replayed: Database) -> str | None:
    names = [c for c in tables.columns(replayed, table) if (table, c) not in _INSIGNIFICANT]
    # `quote` keeps the type of a value, and the cast lets text that is not UTF-8 be read.
    values = ", ".join(f"CAST(quote({name}) AS BLOB)" for name in names)
    balance = Counter(stored.stream(f"SELECT {values} FROM {table}"))
    balance.subtract(replayed.stream(f"SELECT {values} FROM {table}"))
    if not (unmatched := +balance + -balance):
        return None
    keys = sorted({row[0].decode(errors="replace").strip("'")[:80] for row in unmatched})
    rows = counted(max((+balance).total(), (-balance).total()), "row")
    return f"The table {table} differs from a replay of the log in {rows}: {some(keys)}."


def _event_faults(row: Row, previous_seq: int, previous_batch: int) -> Iterator[str]:
    seq, batch, version, name, payload, signature = row
    if seq != previous_seq + 1:
        yield f"The log lacks {counted(seq - previous_seq - 1, 'event')} before event {seq}."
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

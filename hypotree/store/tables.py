"""Whole tables: which there should be, and moving them from one database to another."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import NamedTuple

from hypotree.store.database import Database
from hypotree.store.sqlite import Sqlite

WORKING_STATE = ("leases", "messages")
# Tokens stay where they are, since restoring them would bring back a revoked one.
_NEVER_MOVED = ("hypotree_format", "tokens")
# Merely reading a workspace can log these events.
_HOUSEKEEPING = ["rules_adopted", "rules_rejected", "checkout_moved", "date_moved"]
_DEFINITIONS = "SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL"


class Definition(NamedTuple):
    kind: str
    name: str
    sql: str


def movable() -> list[str]:
    return [d.name for d in _definitions() if d.kind == "table" and d.name not in _NEVER_MOVED]


def projections() -> list[str]:
    return [table for table in movable() if table not in ("events", *WORKING_STATE)]


def missing_from(db: Database) -> list[Definition]:
    """The tables, indexes and triggers that a new store has, and this one lacks."""
    present = db.object_names()
    return [each for each in _definitions() if each.name not in present]


def holds_work(db: Database) -> bool:
    return bool(db.value("SELECT 1 FROM events WHERE NOT type IN ? LIMIT 1", _HOUSEKEEPING))


def replace(tables: Collection[str], *, source: Database, target: Database) -> None:
    """A part of the target's transaction, so other processes see all of it or none."""
    target.drop(tables)
    missing = missing_from(target)
    for each in missing:
        if each.kind == "table":
            target.define(each.sql)
    for table in tables:
        copy_rows(table, source=source, target=target)
    for each in missing:
        if each.kind != "table":
            target.define(each.sql)


def copy_rows(table: str, *, source: Database, target: Database) -> None:
    names = columns(table)
    rows = source.stream(f"SELECT {', '.join(names)} FROM {table}")
    target.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})", rows)


def copy_all(source: Database, target: Sqlite) -> None:
    """Into a new database, which is in no transaction."""
    if isinstance(source, Sqlite):
        source.copy_pages_to(target)
        return
    with target.transaction(write=True):
        replace(movable(), source=source, target=target)


@contextmanager
def up_to_date(db: Database) -> Iterator[Database]:
    """A database that is being read, or if it has an earlier format, a copy in memory in this one.

    Migrations only add tables, and columns at the end, so the copy is what an upgrade would give.
    """
    if not db.is_outdated:
        yield db
        return
    with closing(Sqlite()) as copy:
        with copy.transaction(write=True):
            for table in db.object_names().intersection([*movable(), "tokens"]):
                if rows := db.rows(f"SELECT * FROM {table}{' ORDER BY seq' * (table == 'events')}"):
                    names = columns(table)[: len(rows[0])]
                    marks = ", ".join("?" * len(names))
                    copy.run_many(
                        f"INSERT INTO {table} ({', '.join(names)}) VALUES ({marks})", rows
                    )
        with copy.transaction(write=False):
            yield copy


@cache
def columns(table: str) -> list[str]:
    with closing(Sqlite()) as new:
        return new.column("SELECT name FROM pragma_table_info(?)", table)


def _definitions() -> list[Definition]:
    with closing(Sqlite()) as new:
        return list(map(Definition._make, new.rows(_DEFINITIONS)))

"""One SQLite connection: opening, migrating, transactions, and errors in plain words."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from hypotree.model.errors import HypotreeError, StoreError
from hypotree.store import schema

Row = tuple[Any, ...]

_LOCK_TIMEOUT_S = 120
_CAUSES = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_READONLY": "it is read-only. Check the permissions of the file and its folder",
    "SQLITE_CANTOPEN": "it cannot be opened. Check the path and its permissions",
    "SQLITE_NOTADB": "it is not a database",
    "SQLITE_CORRUPT": "it is damaged",
    "SQLITE_IOERR": "the disk refused a read or a write. It may be full",
    "SQLITE_BUSY": f"another process has held its write lock for {_LOCK_TIMEOUT_S} s",
}


class Database:
    """SQL here is portable, with one extension: `IN ?` takes a list as its parameter."""

    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        """With no path, the database lives in memory."""
        self.path = path
        with self._plain_errors():
            self._connection = _connect(path, read_only=read_only)
        try:
            with self._plain_errors():
                self._prepare(read_only=read_only)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """A writer holds the workspace's one write lock; a reader sees one snapshot."""
        with self._plain_errors():
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                # Another process may have migrated the store since this one opened it.
                self._version()
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """A part of a transaction that is undone alone if it fails."""
        self.run("SAVEPOINT attempt")
        try:
            yield
        except HypotreeError:
            self.run("ROLLBACK TO attempt")
            raise
        self.run("RELEASE attempt")

    def copy_to(self, other: "Database") -> None:
        self._connection.backup(other._connection)

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return self._execute(sql, parameters).fetchall()

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._execute(sql, parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self._execute(sql, parameters).fetchone()
        return row[0] if row else None

    def run(self, sql: str, *parameters: object) -> None:
        self._execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def clock(self) -> float:
        """Seconds since the epoch, by the clock that all users of this store share."""
        return time.time()

    def _execute(self, sql: str, parameters: Sequence[object]) -> sqlite3.Cursor:
        if "IN ?" in sql:
            parameters = [json.dumps(p) if isinstance(p, list) else p for p in parameters]
            sql = _expand_lists(sql)
        return self._connection.execute(sql, parameters)

    def _prepare(self, *, read_only: bool) -> None:
        tables = self.column("SELECT name FROM sqlite_master WHERE type = 'table'")
        if tables and "hypotree_format" not in tables:
            raise StoreError(f"{self.path} is a database, but not a hypotree store.")
        self.run("PRAGMA synchronous = FULL")
        if tables and self._version() == len(schema.MIGRATIONS):
            return
        if read_only:
            state = "needs an upgrade" if tables else "is still empty"
            raise StoreError(f"{self.path} {state}. Open it once without --read-only.")
        self._enable_wal()
        self._migrate()

    def _enable_wal(self) -> None:
        # SQLite does not wait for this one lock, and many processes may start at once.
        deadline = time.monotonic() + _LOCK_TIMEOUT_S
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if _error_family(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return

    def _migrate(self) -> None:
        self.run("BEGIN IMMEDIATE")
        self.run("CREATE TABLE IF NOT EXISTS hypotree_format (version INTEGER PRIMARY KEY)")
        done = self._version()
        for version, statements in enumerate(schema.MIGRATIONS[done:], done + 1):
            for statement in statements:
                self.run(statement)
            self.run("INSERT INTO hypotree_format VALUES (?)", version)
        self._connection.commit()

    def _version(self) -> int:
        version: int = self.value("SELECT max(version) FROM hypotree_format") or 0
        if version > len(schema.MIGRATIONS):
            raise StoreError(
                f"{self.path} was written by a newer hypotree (store format {version}; this one "
                f"reads up to {len(schema.MIGRATIONS)}). Upgrade hypotree to open it."
            )
        return version

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if (cause := _CAUSES.get(_error_family(error))) is None:
                raise
            raise StoreError(f"Cannot use the store {self.path}: {cause}.") from error


def _connect(path: Path | None, *, read_only: bool) -> sqlite3.Connection:
    if path is None:
        address = ":memory:"
    else:
        address = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    return sqlite3.connect(
        address, uri=True, timeout=_LOCK_TIMEOUT_S, isolation_level=None, check_same_thread=False
    )


def _error_family(error: sqlite3.Error) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


@lru_cache(maxsize=512)
def _expand_lists(sql: str) -> str:
    return sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")

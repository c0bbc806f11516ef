"""The store in a SQLite file, or in memory."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path, PurePath

from hypotree.model.errors import StoreError
from hypotree.store.database import (
    LOCK_TIMEOUT_S,
    UNREADABLE,
    DamagedStore,
    Database,
    ReadOnlyStore,
    Row,
)

_CAUSES = {
    "SQLITE_FULL": "the disk is full. Free some space and try again",
    "SQLITE_CANTOPEN": "it cannot be opened. Check the path and its permissions",
    "SQLITE_IOERR": "the disk refused a read or a write. It may be full",
    "SQLITE_BUSY": f"another process has held its write lock for {LOCK_TIMEOUT_S} s",
}
_DAMAGE = {"SQLITE_NOTADB": "it is not a database", "SQLITE_CORRUPT": "it is damaged"}
# These have no error code of their own.
_SIGNS_OF_DAMAGE = ("Could not decode to UTF-8", "no such table", "no such column")
_SIGNS_OF_A_READ_ONLY_FOLDER = ("SQLITE_CANTOPEN", "SQLITE_READONLY")
_MOST_TRIES_TO_READ = 50
_LARGEST_WAL = 4 * 1024**2


class Sqlite(Database):
    def __init__(
        self, path: Path | None = None, *, read_only: bool = False, shown_as: Path | None = None
    ) -> None:
        """With no path, it lives in memory. Errors call a temporary file `shown_as`."""
        super().__init__(str(shown_as or path or "in memory"), read_only=read_only)
        self.path = path
        self._wal = path and Path(f"{os.path.realpath(path)}-wal")
        self._is_snapshot = False
        self._open()

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        if "IN ?" in sql:
            parameters = tuple(json.dumps(p) if isinstance(p, list) else p for p in parameters)
            sql = _expand_lists(sql)
        return self._connection.execute(sql, parameters)

    def _run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.executemany(sql, rows)

    def define(self, statement: str) -> None:
        self.run(statement)

    def drop(self, tables: Iterable[str]) -> None:
        for table in tables:
            self.run(f"DROP TABLE IF EXISTS {table}")

    def object_names(self) -> set[str]:
        return set(self.column("SELECT name FROM sqlite_master"))

    def as_bytes(self, text: str) -> str:
        return f"CAST({text} AS BLOB)"

    def clock(self) -> float:
        return time.time()

    def close(self) -> None:
        self._connection.close()

    def copy_pages_to(self, other: "Sqlite") -> None:
        with other.plain_errors():
            self._connection.backup(other._connection)

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            family = _error_family(error)
            if family in _DAMAGE:
                raise DamagedStore(self.name, _DAMAGE[family]) from error
            if family == "SQLITE_READONLY":
                raise ReadOnlyStore(self.name) from error
            if family in _CAUSES:
                raise StoreError(f"Cannot use the store {self.name}: {_CAUSES[family]}.") from error
            raise
        except UnicodeDecodeError as error:  # SQLite's message quoted a damaged schema.
            raise DamagedStore(self.name) from error

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        try:
            with super()._noticing_damage():
                yield
        except sqlite3.OperationalError as error:
            if str(error).startswith(_SIGNS_OF_DAMAGE):
                raise DamagedStore(self.name, UNREADABLE) from error
            raise

    def _open(self) -> None:
        """SQLite needs files beside a store even to read it, which a sandbox may forbid.

        While anyone else has the store open, those files are there. Otherwise the store's own
        file holds everything, and a snapshot of it is read.
        """
        with self.plain_errors():
            for tries_left in reversed(range(_MOST_TRIES_TO_READ)):
                try:
                    self._open_in_place()
                    return
                except sqlite3.OperationalError as error:
                    is_forbidden = _error_family(error) in _SIGNS_OF_A_READ_ONLY_FOLDER
                    is_there = _size(self.path) and self.path and self.path.is_file()
                    if not (is_forbidden and is_there and tries_left):
                        raise
                if self._open_snapshot():
                    return
                time.sleep(0.01)

    def _open_in_place(self) -> None:
        self._connection = _connect(self.path, "mode=ro" if self._read_only else "mode=rwc")
        file_number = _file_number(self.path)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise
        self._file_number, self._is_snapshot = file_number, False

    def _open_snapshot(self) -> bool:
        """Copy the store into memory. Returns False if a writer may have got in the way."""
        assert self.path
        before = _last_change(self.path)
        if _size(self._wal):
            return False
        self._connection, self._is_snapshot = _connect(None), True
        failure = None
        try:
            with closing(_connect(self.path, "mode=ro&immutable=1")) as source:
                source.backup(self._connection)
        except sqlite3.DatabaseError as error:
            failure = error  # A file that is being written can look damaged.
        if _size(self._wal) or _last_change(self.path) != before:
            self.close()
            return False
        if failure:
            self.close()
            raise failure
        self.run("PRAGMA query_only = ON")
        self._needs_migrating()  # It refuses what is not a store that this release can read.
        return True

    def _begin(self, *, write: bool) -> None:
        """Open the file again if it has been replaced, as happens when a damaged one is mended."""
        if write and _size(self._wal) > _LARGEST_WAL and not self._is_out_of_date():
            self._checkpoint()
        while True:
            if self._is_out_of_date():
                self.close()
                self._open()
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if not (write and self._is_replaced()):
                return

    def _checkpoint(self) -> None:
        """Move the write-ahead log into the file, while holding the write lock.

        SQLite's own checkpoints do not hold it. Before 3.51.3, one that meets another
        connection's write can corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        self.run("BEGIN IMMEDIATE")
        try:
            with closing(_connect(self.path, "mode=rw")) as other:
                _configure(other)
                other.execute("PRAGMA wal_checkpoint(PASSIVE)")
        finally:
            self._rollback()

    def _is_out_of_date(self) -> bool:
        return self._is_snapshot or self._is_replaced()

    def _is_replaced(self) -> bool:
        return _file_number(self.path) not in (None, self._file_number)

    def _commit(self) -> None:
        self._connection.commit()

    def _rollback(self) -> None:
        self._connection.rollback()

    def _prepare(self) -> None:
        needs_migrating = self._needs_migrating()
        _configure(self._connection)
        if needs_migrating:
            self._enable_wal()
            self.run("BEGIN IMMEDIATE")
            self._migrate()
            self._commit()

    def _enable_wal(self) -> None:
        # SQLite does not wait for this one lock, and many processes may start at once.
        deadline = time.monotonic() + LOCK_TIMEOUT_S
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if _error_family(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return


def file_uri(path: PurePath) -> str:
    """SQLite refuses a host in a URI, so the server of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _connect(path: Path | None, options: str = "") -> sqlite3.Connection:
    if path is None:
        address = ":memory:"
    else:
        address = f"{file_uri(path.absolute())}?{options}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"Cannot make the folder {path.parent}: {error.strerror}.") from error
    return sqlite3.connect(
        address, uri=True, timeout=LOCK_TIMEOUT_S, isolation_level=None, check_same_thread=False
    )


def _configure(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")  # On macOS, a plain sync stops at the disk's cache.
    connection.execute("PRAGMA wal_autocheckpoint = 0")  # See `Sqlite._checkpoint`.
    connection.execute(f"PRAGMA journal_size_limit = {_LARGEST_WAL}")


def _size(path: Path | None) -> int:
    try:
        return path.stat().st_size if path else 0
    except OSError:
        return 0


def _last_change(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _file_number(path: Path | None) -> int | None:
    try:
        return path.stat().st_ino if path else None
    except OSError:
        return None


def _error_family(error: sqlite3.Error) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


@lru_cache(maxsize=512)
def _expand_lists(sql: str) -> str:
    return sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")

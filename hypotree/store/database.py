"""One connection, whatever the database: transactions, queries and the format's version."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from typing import Any

from pydantic import ValidationError

from hypotree.model import codec, times
from hypotree.model.errors import HypotreeError, StoreError
from hypotree.store import schema

Row = tuple[Any, ...]

LOCK_TIMEOUT_S = 120
UNREADABLE = "it is damaged, as one of its records cannot be read"
_LIKE_ESCAPES = str.maketrans({"!": "!!", "%": "!%", "_": "!_"})


def like_literal(text: str) -> str:
    """Escape text, so that it matches only itself in `LIKE ? ESCAPE '!'`."""
    return text.translate(_LIKE_ESCAPES)


class DamagedStore(StoreError):
    def __init__(self, name: object, cause: str = "it is damaged") -> None:
        super().__init__(
            f"Cannot use the store {name}: {cause}. `hypotree doctor` says what can be mended, "
            "and `hypotree restore FILE --force` brings back a backup."
        )
        self.cause = cause


class ReadOnlyStore(StoreError):
    def __init__(self, name: object) -> None:
        super().__init__(
            f"Cannot use the store {name}: it is read-only. Check the permissions of the file and "
            "its folder, and that no sandbox forbids writing there."
        )


class EmptyStore(StoreError):
    """It has no tables yet, and a reader may not make them."""


class Database(ABC):
    """SQL here is portable, with one extension: `IN ?` takes a list as its parameter."""

    def __init__(self, name: str, *, read_only: bool) -> None:
        self.name = name
        self._read_only = read_only
        self.upgraded_from: int | None = None
        """The store's earlier format, if opening this connection upgraded it."""
        self.is_outdated = False
        """Whether it still has an earlier format. A read-only connection does not upgrade it."""
        self.memo: dict[str, Any] = {}
        """A cache for readers. Every write empties it, and so does the end of a transaction."""

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[None]:
        """A writer holds the workspace's one write lock; a reader sees one snapshot."""
        with self.plain_errors(), self._noticing_damage():
            self._begin(write=write)
            try:
                # Another process may have migrated the store since this one opened it.
                self.is_outdated = self._version() < len(schema.MIGRATIONS)
                yield
                self._commit()
            finally:
                self.memo.clear()
                self._rollback()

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

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return list(self.stream(sql, *parameters))

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.stream(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next(self.stream(sql, *parameters), (None,))[0]

    def run(self, sql: str, *parameters: object) -> None:
        self.memo.clear()
        self.stream(sql, *parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._run_many(sql, rows)
        self.memo.clear()

    def now(self) -> str:
        return times.stamp(datetime.fromtimestamp(self.clock(), UTC))

    @abstractmethod
    def stream(self, sql: str, *parameters: object) -> Iterator[Row]: ...

    @abstractmethod
    def _run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def define(self, statement: str) -> None:
        """Run a statement of `schema.py`."""

    @abstractmethod
    def drop(self, tables: Iterable[str]) -> None:
        """Other connections go on seeing them, or wait, until the transaction ends."""

    @abstractmethod
    def object_names(self) -> set[str]:
        """The tables, indexes and triggers."""

    @abstractmethod
    def as_bytes(self, text: str) -> str:
        """An expression that reads the expression `text` without decoding it."""

    @abstractmethod
    def clock(self) -> float:
        """Seconds since the epoch, by the clock that all users of this store share."""

    @abstractmethod
    def plain_errors(self) -> AbstractContextManager[None]:
        """Turns the driver's errors into ones that name the cause."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _begin(self, *, write: bool) -> None: ...

    @abstractmethod
    def _commit(self) -> None: ...

    @abstractmethod
    def _rollback(self) -> None:
        """Does nothing outside a transaction."""

    def _needs_migrating(self) -> bool:
        names = self.object_names()
        if names and "hypotree_format" not in names:
            raise StoreError(f"{self.name} is a database, but not a hypotree store.")
        if names and self._version() == len(schema.MIGRATIONS):
            return False
        if self._read_only:
            if names:
                return False  # A reader reads an upgraded copy; see `tables.up_to_date`.
            raise EmptyStore(f"{self.name} is still empty. Open it once without --read-only.")
        return True

    def _migrate(self) -> None:
        """The caller holds a lock, and commits."""
        self.run("CREATE TABLE IF NOT EXISTS hypotree_format (version INTEGER PRIMARY KEY)")
        done = self._version()
        for version, statements in enumerate(schema.MIGRATIONS[done:], done + 1):
            for statement in statements:
                self.define(statement)
            self.run("INSERT INTO hypotree_format VALUES (?)", version)
            self.upgraded_from = done or None

    def _version(self) -> int:
        version: int = self.value("SELECT max(version) FROM hypotree_format") or 0
        if version > len(schema.MIGRATIONS):
            raise StoreError(
                f"{self.name} was written by a newer hypotree (store format {version}; this one "
                f"reads up to {len(schema.MIGRATIONS)}). Upgrade hypotree to open it."
            )
        return version

    @contextmanager
    def _noticing_damage(self) -> Iterator[None]:
        """Without checksums, damage within a value shows only when that is decoded."""
        try:
            yield
        except ValidationError as error:
            if name := codec.unknown_field(error):
                cause = f"it is damaged, or a newer hypotree wrote the field {name!r}"
                raise DamagedStore(self.name, cause) from error
            raise DamagedStore(self.name, UNREADABLE) from error
        except json.JSONDecodeError as error:
            raise DamagedStore(self.name, UNREADABLE) from error

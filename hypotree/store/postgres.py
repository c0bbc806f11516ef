"""The store on a PostgreSQL server: its dialect, its lock, its clock and its connection.

A pooler may give each transaction another server connection, which other workspaces use too. So
nothing here outlives a transaction: no setting, prepared statement, lock or temporary table.
"""

import math
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from hypotree.model.errors import StoreError
from hypotree.store.database import LOCK_TIMEOUT_S, DamagedStore, Database, Row

_RECONNECT_S = 15
_BULK_ROWS = 100
_CONNECTION_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
# The server's keepalives free the write lock of a machine that has vanished.
_SETTINGS = f"""SET LOCAL lock_timeout = '{LOCK_TIMEOUT_S}s'; SET LOCAL jit = off;
    SET LOCAL extra_float_digits = 3; SET LOCAL tcp_keepalives_idle = 20;
    SET LOCAL tcp_keepalives_interval = 5; SET LOCAL tcp_keepalives_count = 4"""
_DURABLE = """SELECT set_config('synchronous_commit', 'on', true)
    WHERE current_setting('synchronous_commit') = 'off'"""
_READING = "REPEATABLE READ READ ONLY"
_WRITING = "READ COMMITTED"
# A reader's lock comes before its snapshot, so that it never sees tables half replaced.
_LOCK_TO_READ = "LOCK hypotree_format IN ACCESS SHARE MODE"
_LOCK_TO_WRITE = f"LOCK hypotree_format IN EXCLUSIVE MODE; {_DURABLE}"
_CLOCK = "SELECT date_part('epoch', clock_timestamp())"
_OBJECTS = """SELECT relname FROM pg_class WHERE relnamespace = to_regnamespace(?) UNION ALL
    SELECT tgname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
    WHERE relnamespace = to_regnamespace(?)"""
_TRIGGER = re.compile(
    r"CREATE TRIGGER (\w+) BEFORE (\w+) ON (\w+)\s+(?:WHEN (.*?)\s+)?"
    r"BEGIN SELECT RAISE\(ABORT, ('.*')\); END"
)


class Postgres(Database):
    def __init__(self, url: str, schema: str, *, name: str, read_only: bool) -> None:
        super().__init__(name, read_only=read_only)
        self._conninfo = _conninfo(url, name)
        self._schema = f'"{schema}"'
        self._clock_offset = 0.0
        self._down_since = self._last_failure = -math.inf
        self._is_writing = False
        try:
            self._connect()
        except psycopg.Error as error:
            raise self._unreachable(error) from None
        try:
            with self.plain_errors():
                self._prepare()
        except BaseException:
            self.close()
            raise

    def stream(self, sql: str, *parameters: object) -> Iterator[Row]:
        cursor = self._connection.execute(_numbered(sql), [_plain(each) for each in parameters])
        return iter(cursor.fetchall() if cursor.rownumber is not None else ())

    def _run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        # The rows may come from queries of their own, which cannot run inside this one.
        listed = list(rows)
        if len(listed) == 1:
            self.run(sql, *listed[0])
        elif listed:
            self._connection.cursor().executemany(_numbered(sql), listed)
        if len(listed) >= _BULK_ROWS:
            # A trigger's plan, cached while a table was small, goes on scanning all of it.
            self.run("DISCARD PLANS")

    def define(self, statement: str) -> None:
        self._connection.execute(_translated(statement))

    def drop(self, tables: Iterable[str]) -> None:
        self.run("LOCK hypotree_format IN ACCESS EXCLUSIVE MODE")
        self.run(f"DROP TABLE IF EXISTS {', '.join(tables)}")

    def object_names(self) -> set[str]:
        return set(self.column(_OBJECTS, self._schema, self._schema))

    def as_bytes(self, text: str) -> str:
        return f"convert_to({text}, 'UTF8')"

    def clock(self) -> float:
        """The server's, as read at the start of this transaction and counted on from there."""
        return time.monotonic() + self._clock_offset

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (errors.UndefinedTable, errors.UndefinedColumn) as error:
            raise DamagedStore(self.name, f"it is damaged ({_cause(error)})") from error
        except errors.LockNotAvailable as error:
            cause = f"another process has held its write lock for {LOCK_TIMEOUT_S} s"
            raise StoreError(f"Cannot use the store {self.name}: {cause}.") from error
        except (
            psycopg.OperationalError,
            errors.InsufficientPrivilege,
            errors.ReadOnlySqlTransaction,
            errors.IdleInTransactionSessionTimeout,
        ) as error:
            if self._connection.closed:
                raise StoreError(
                    f"The connection to {self.name} dropped, and nothing was changed. Try again."
                ) from error
            raise StoreError(f"Cannot use the store {self.name}: {_cause(error)}.") from error

    def _connect(self) -> None:
        self._connection = psycopg.connect(
            self._conninfo,
            autocommit=True,
            prepare_threshold=None,
            cursor_factory=psycopg.RawCursor,
            client_encoding="UTF8",
            fallback_application_name="hypotree",
        )

    def _opening(self, mode: str) -> str:
        """The statements that begin every transaction. They take no snapshot."""
        # Unless pg_temp is named last, another client's temporary table would hide one of ours.
        path = f"SET LOCAL search_path = {self._schema}, pg_temp"
        return f"BEGIN ISOLATION LEVEL {mode}; {path}; {_SETTINGS}"

    def _prepare(self) -> None:
        if (encoding := self.value("SHOW server_encoding")) != "UTF8":
            raise StoreError(f"{self.name} has the encoding {encoding}. Create it with UTF8.")
        self._connection.execute(self._opening(_READING))
        needs_migrating = self._needs_migrating()
        self._rollback()
        if not needs_migrating:
            return
        self._connection.execute(f"{self._opening(_WRITING)}; {_DURABLE}")
        # Before the first migration, there is no table to lock.
        self.run("SELECT pg_advisory_xact_lock(hashtext(?))", self._schema)
        if not self.value("SELECT 1 FROM pg_namespace WHERE nspname = ?", self._schema[1:-1]):
            self.run(f"CREATE SCHEMA {self._schema}")
        if self.object_names():
            self.run("LOCK hypotree_format IN ACCESS EXCLUSIVE MODE")
        self._migrate()
        self._connection.commit()

    def _begin(self, *, write: bool) -> None:
        """Reconnect if need be. This step alone is safe to repeat, as no change has been sent."""
        self._is_writing = write
        mode, lock = (_WRITING, _LOCK_TO_WRITE) if write else (_READING, _LOCK_TO_READ)
        while True:
            try:
                if self._connection.closed:
                    self._connect()
                cursor = self._connection.execute(f"{self._opening(mode)}; {lock}; {_CLOCK}")
            except psycopg.Error as error:
                if not self._connection.closed:
                    self._rollback()
                    raise
                self._wait_to_reconnect(error)
            else:
                break
        while cursor.nextset():
            pass
        self._clock_offset = cursor.fetchall()[0][0] - time.monotonic()
        self._last_failure = -math.inf

    def _wait_to_reconnect(self, error: psycopg.Error) -> None:
        """The time limit counts from the start of an outage, so queued callers share one wait."""
        now = time.monotonic()
        if now > self._last_failure + _RECONNECT_S:
            self._down_since = now
        self._last_failure = now
        if now >= self._down_since + _RECONNECT_S:
            raise self._unreachable(error) from None
        time.sleep(0.1)

    def _commit(self) -> None:
        try:
            self._connection.commit()
        except psycopg.Error as error:
            if not self._connection.closed:
                raise
            if self._is_writing:
                raise StoreError(
                    f"The connection to {self.name} dropped, and the change may or may not be "
                    "stored. Check that before you repeat it. A result that is sent again with the "
                    "same claim_id or request_id counts once."
                ) from error

    def _rollback(self) -> None:
        with suppress(psycopg.Error):  # The server rolls back for a connection that it has lost.
            self._connection.rollback()

    def _unreachable(self, error: psycopg.Error) -> StoreError:
        return StoreError(f"Cannot reach the store {self.name}: {_cause(error)}.")


def _conninfo(url: str, name: str) -> str:
    try:
        return make_conninfo("", **_CONNECTION_DEFAULTS | conninfo_to_dict(url))
    except (psycopg.Error, UnicodeError):
        # libpq's own words would quote the password.
        raise StoreError(
            f"{name} is not a valid URL. Check its parameters, and percent-encode a password or "
            "give it in PGPASSWORD."
        ) from None


def _cause(error: psycopg.Error) -> str:
    return str(error.diag.message_primary or error).strip().partition("\n")[0].rstrip(".")


def _plain(parameter: object) -> object:
    """psycopg refuses a list that mixes `str` with its subclasses."""
    if isinstance(parameter, list):
        return [str(each) if isinstance(each, str) else each for each in parameter]
    return parameter


@lru_cache(maxsize=512)
def _numbered(sql: str) -> str:
    numbers = count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql.replace("IN ?", "= ANY(?)"))


def _translated(statement: str) -> str:
    """Text sorts by its bytes, as in SQLite, so that no answer depends on a locale."""
    if not (trigger := _TRIGGER.fullmatch(statement)):
        return re.sub(r"\bTEXT\b", 'TEXT COLLATE "C"', statement).removesuffix("WITHOUT ROWID")
    name, operation, table, condition, message = trigger.groups()
    return f"""CREATE OR REPLACE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql
        SET search_path FROM CURRENT AS $$ BEGIN
            IF {condition or "true"} THEN
                RAISE integrity_constraint_violation USING MESSAGE = {message};
            END IF;
            RETURN NEW;
        END $$;
        CREATE TRIGGER {name} BEFORE {operation.replace("DELETE", "DELETE OR TRUNCATE")} ON {table}
        FOR EACH {"ROW" if condition else "STATEMENT"} EXECUTE FUNCTION {name}()"""

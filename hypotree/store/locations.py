"""Where a store is: in a file, or on a PostgreSQL server."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

from hypotree.model.errors import HypotreeError, Refusal
from hypotree.store.database import Database, EmptyStore
from hypotree.store.sqlite import Sqlite

_SCHEME = re.compile(r"([a-z][a-z0-9+]+)://", re.IGNORECASE)
_MEANT_FOR_POSTGRES = re.compile(r"\bpostgres(ql)?:|(^|\s)(host|dbname|password)=", re.IGNORECASE)
_SHOWN_OPTION = re.compile(r"(?!\w*password)\w+=", re.IGNORECASE)
_SCHEMA = re.compile(r"(?!pg_)[a-z_][a-z0-9_]{0,62}")
_DEFAULT_SCHEMA = "hypotree"


@dataclass(frozen=True)
class PostgresUrl:
    """A libpq URL, whose extra parameter `schema` tells apart the workspaces of one database.

    As text, it has no password.
    """

    for_libpq: str = field(repr=False)
    schema: str
    shown: str

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None for what is not a URL."""
        text = text.strip()
        if not (scheme := _SCHEME.match(text)):
            if _MEANT_FOR_POSTGRES.search(text):
                raise Refusal("Write a PostgreSQL store as postgresql://USER@HOST/DATABASE.")
            return None
        if scheme[1] not in ("postgresql", "postgres"):
            raise Refusal(f"A store is a file or a postgresql:// URL, not {scheme[0]}.")
        address, _, query = text[scheme.end() :].partition("?")
        credentials, _, place = address.rpartition("@")
        # libpq would read a part of such a password as the host, and quote it in its errors.
        if re.search(r"[/@ ]|%(?![0-9a-fA-F]{2})", credentials) or ("@" in query and ":" in place):
            raise Refusal(
                "The PostgreSQL URL has a / @ ? % or space in its user or password. "
                "Percent-encode it, or give the password in PGPASSWORD."
            )
        options = [option for option in query.split("&") if option]
        named = [o.removeprefix("schema=") for o in options if o.startswith("schema=")]
        if not _SCHEMA.fullmatch(schema := named[-1] if named else _DEFAULT_SCHEMA):
            raise Refusal(
                f"schema={schema[:70]} is not a schema name. Use lower-case letters, digits and _."
            )
        user = credentials and f"{credentials.partition(':')[0]}@"
        return cls(
            _with(scheme[0] + address, [o for o in options if not o.startswith("schema=")]),
            schema,
            _with(scheme[0] + user + place, [o for o in options if _SHOWN_OPTION.match(o)]),
        )

    def __str__(self) -> str:
        return self.shown


Location: TypeAlias = Path | PostgresUrl


def open_database(location: Location | None, *, read_only: bool) -> Database:
    """With no location, it lives in memory."""
    if not isinstance(location, PostgresUrl):
        return Sqlite(location, read_only=read_only and location is not None)
    try:
        from hypotree.store.postgres import Postgres
    except ImportError as error:
        raise Refusal(
            "PostgreSQL needs the extra `postgres`. To add it: pip install 'psycopg[binary]'"
        ) from error
    return Postgres(location.for_libpq, location.schema, name=str(location), read_only=read_only)


def exists(location: Location) -> bool:
    """A server that cannot be reached counts as having a store, so that opening it says why."""
    if isinstance(location, Path):
        return location.exists()
    try:
        open_database(location, read_only=True).close()
    except HypotreeError as error:
        return not isinstance(error, EmptyStore)
    return True


def _with(address: str, options: list[str]) -> str:
    return f"{address}?{'&'.join(options)}" if options else address

"""A cache of one model's vectors, in a file of its own that all of a user's workspaces share.

It is no part of any store. It holds a hash of each text, and never the text.
"""

import hashlib
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from hypotree.model.errors import StoreError

_WAIT_S = 2
_KEYS_A_QUERY = 500


@dataclass(frozen=True)
class VectorCache:
    path: Path

    def get(self, texts: Collection[str]) -> dict[str, bytes]:
        """The vectors of those that it has."""
        by_key = {_key(text): text for text in texts}
        keys = sorted(by_key)
        found: dict[str, bytes] = {}
        with self._opened() as db:
            for start in range(0, len(keys), _KEYS_A_QUERY):
                some = keys[start : start + _KEYS_A_QUERY]
                sql = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(some))})"
                found |= {by_key[key]: vector for key, vector in db.execute(sql, some)}
        return found

    def put(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(_key(text), vector) for text, vector in vectors.items()]
        with self._opened() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Opened for each use, so that the file may be deleted at any time."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_WAIT_S)) as db, db:
                db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"Cannot use the cache {self.path}: {error}. It is safe to delete."
            ) from error


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]

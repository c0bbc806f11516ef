"""Access tokens. They stay outside the log, and only their digests are kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import NamedTuple

from hypotree.model.callers import TokenScope
from hypotree.store.database import Database, Row

_PREFIX = "hypotree_"


class AccessToken(NamedTuple):
    name: str
    scope: TokenScope
    issued_at: str
    revoked_at: str | None


_TOKENS = f"SELECT {', '.join(AccessToken._fields)} FROM tokens"


@dataclass(frozen=True)
class Tokens:
    db: Database

    def issue(self, name: str, scope: TokenScope) -> str:
        """A new secret, which replaces any earlier one of that name."""
        secret = f"{_PREFIX}{secrets.token_hex(32)}"
        self.db.run("DELETE FROM tokens WHERE name = ?", name)
        self.db.run(
            "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL)",
            *(name, digest_of(secret), scope.value, self.db.now()),
        )
        return secret

    def revoke(self, name: str) -> None:
        self.db.run(
            "UPDATE tokens SET revoked_at = ? WHERE name = ? AND revoked_at IS NULL",
            *(self.db.now(), name),
        )

    def erase(self) -> None:
        """Delete all tokens from a SQLite copy, and leave no digest in its free pages."""
        self.db.rows("PRAGMA secure_delete = ON")
        self.db.run("DELETE FROM tokens")

    def by_name(self) -> dict[str, AccessToken]:
        return {row[0]: _token(row) for row in self.db.rows(f"{_TOKENS} ORDER BY name")}

    def accepted_digests(self) -> set[str]:
        return set(self.db.column("SELECT digest FROM tokens WHERE revoked_at IS NULL"))

    def with_secret(self, secret: str) -> AccessToken | None:
        rows = self.db.rows(f"{_TOKENS} WHERE digest = ?", digest_of(secret))
        return _token(rows[0]) if rows else None


def looks_like_a_secret(text: str) -> bool:
    """Whether the text holds a token, which an error must not repeat."""
    return bool(re.search(rf"{_PREFIX}[0-9a-f]{{32}}", text))


def _token(row: Row) -> AccessToken:
    return AccessToken(row[0], TokenScope(row[1]), *row[2:])


def digest_of(secret: str) -> str:
    """A secret has 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()

"""Commands on access tokens. A token's name is the author of all that is done with it."""

import re

from hypotree.model.callers import Caller, LeaseState, TokenScope
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.store.store import Store
from hypotree.store.tokens import AccessToken, looks_like_a_secret

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@-]{0,63}")


def issue(store: Store, name: str, scope: TokenScope) -> str:
    if looks_like_a_secret(name):
        raise Refusal("Give a name for the token. Its secret is made for you.")
    if not _NAME.fullmatch(name):
        raise Refusal(
            f"{name[:70]!r} cannot name a token. Use up to 64 letters, digits and . _ @ - "
            "characters, starting with a letter or digit."
        )
    if (earlier := store.tokens.by_name().get(name)) and not earlier.revoked_at:
        raise Refusal(
            f"{name!r} has a token already. Rotate it for a new secret, or revoke it first to "
            "change its scope."
        )
    return store.tokens.issue(name, scope)


def rotate(store: Store, name: str) -> str:
    token = _named(store, name)
    if token.revoked_at:
        raise Refusal(f"The token of {name!r} is revoked. Issue a new one.")
    return store.tokens.issue(name, token.scope)


def revoke(store: Store, name: str) -> list[str]:
    """Revoke a token and end its leases, as it can no longer report. Returns their nodes."""
    store.tokens.revoke(_named(store, name).name)
    held = [lease for lease in store.leases.active() if lease.owner == name]
    store.leases.end([lease.claim_id for lease in held], LeaseState.RELEASED)
    return [lease.node_id for lease in held]


def bearer_of(store: Store, secret: str) -> Caller:
    if not (token := store.tokens.with_secret(secret)):
        raise Refusal("This workspace has no such token. It may have been rotated.")
    if token.revoked_at:
        raise Refusal(f"The token of {token.name!r} was revoked. Ask for a new one.")
    return Caller(token.name, token.name, scope=token.scope)


def _named(store: Store, name: str) -> AccessToken:
    if looks_like_a_secret(name):
        token = store.tokens.with_secret(name.strip())
        owner = f"That one is {token.name!r}." if token else "That one is no longer accepted."
        raise Refusal(f"Give the token's name, not its secret. {owner}")
    tokens = store.tokens.by_name()
    if name not in tokens:
        raise Refusal(f"There is no token named {name[:70]!r}.{did_you_mean(name[:70], tokens)}")
    return tokens[name]

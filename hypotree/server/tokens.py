"""Manages who may use the shared server. Tokens are kept outside the log, and move no belief."""

from hypotree.commands import tokens
from hypotree.engine.workspace import Workspace
from hypotree.model.callers import TokenScope
from hypotree.store.tokens import AccessToken


def issued(workspace: Workspace) -> list[AccessToken]:
    """List every token by name, with the revoked ones."""
    with workspace.transaction(write=False) as store:
        return list(store.tokens.by_name().values())


def issue(workspace: Workspace, name: str, scope: TokenScope) -> str:
    """Make a token, and return its secret."""
    with workspace.transaction(write=True) as store:
        return tokens.issue(store, name, scope)


def rotate(workspace: Workspace, name: str) -> str:
    """Give a token a new secret, and return it."""
    with workspace.transaction(write=True) as store:
        return tokens.rotate(store, name)


def revoke(workspace: Workspace, name: str) -> list[str]:
    """Revoke a token, and return the nodes whose leases that released."""
    with workspace.transaction(write=True) as store:
        return tokens.revoke(store, name)

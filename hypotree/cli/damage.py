"""Tells a crash that a damaged store caused from one that is our own fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from typer import Abort, Exit

from hypotree.cli.client import Client
from hypotree.store.database import DamagedStore


@contextmanager
def explaining_damage(client: Client) -> Iterator[None]:
    """A damaged value that still decodes can fail anywhere. Only the doctor can tell."""
    try:
        yield
    except (Exit, Abort):
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        from hypotree.transfer.doctor import examine

        workspace = client.workspace
        if workspace.identity and not examine(workspace).is_sound:
            raise DamagedStore(workspace.identity.database) from error
        raise

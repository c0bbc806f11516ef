"""Backs a store up while it is in use, and restores a backup."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal, StoreError
from hypotree.store import copies, integrity, tables
from hypotree.store.database import DamagedStore, Database
from hypotree.store.locations import Location
from hypotree.store.sqlite import Sqlite
from hypotree.store.store import Store
from hypotree.transfer.doctor import log_faults


@dataclass(frozen=True)
class Restored:
    events: int
    kept: Path | None
    """Where the store that it replaced now is."""


def back_up(workspace: Workspace, target: Path, *, force: bool) -> int:
    """Write a checked copy of the store, and return the number of events in it."""
    location = _location(workspace, other_than=target)
    if not workspace.exists:
        raise Refusal(f"There is no store at {location} yet, so there is nothing to back up.")
    if not force:
        copies.check_free(target)
    if copies.is_in_use(target):
        raise Refusal(f"{target} is a database in use, as {target}-wal shows. Choose another name.")
    with (
        workspace.transaction(write=False) as store,
        copies.written(store.db, target, overwrite=force) as copy,
    ):
        if fault := _first_fault(copy):
            raise StoreError(f"No backup was made of {location}. {fault} Run `hypotree doctor`.")
        return Store(copy).log.end()[0]


def restore(workspace: Workspace, backup: Path, *, force: bool) -> Restored:
    location = _location(workspace, other_than=backup)
    # Opening it upgrades an older format, which must not happen to the backup itself.
    with copies.private_copy(backup) as copy:
        events = _validate(copy, backup)
        with closing(Sqlite(copy, shown_as=backup)) as source:
            try:
                kept = _overwrite(workspace, source, location, backup, force=force)
            except DamagedStore as damage:
                if not isinstance(location, Path):
                    raise Refusal(
                        f"The store {location} cannot be used: {damage.cause}. "
                        "Restore into a new schema, by adding ?schema=NAME to the URL."
                    ) from damage
                if not force:
                    raise _needs_force(location, f"cannot be used: {damage.cause}") from damage
                workspace.close()
                kept = copies.swap_in(source, location)
    return Restored(events, kept)


def _validate(copy: Path, backup: Path) -> int:
    try:
        with closing(Sqlite(copy, shown_as=backup)) as db, db.transaction(write=False):
            if not (fault := _first_fault(db)):
                if events := Store(db).log.end()[0]:
                    return events
                fault = "It is empty."
            raise Refusal(f"{backup} cannot be restored. {fault} Try another backup.")
    except DamagedStore as damage:
        raise Refusal(
            f"{backup} cannot be restored: {damage.cause}. Give a file that `hypotree backup` "
            "wrote. For an export, use `hypotree import`."
        ) from damage


def _overwrite(
    workspace: Workspace, source: Database, location: Location, backup: Path, *, force: bool
) -> Path | None:
    """Replace the store's rows, and return where a copy of the old ones is kept.

    It holds the write lock, so every acknowledged write is in that copy or comes afterwards.
    """
    with workspace.transaction(write=True) as store:
        if integrity.file_faults(store.db):
            raise DamagedStore(location)
        holds_work = tables.holds_work(store.db)
        if holds_work and not force:
            raise _needs_force(location, "is not empty")
        beside = location if isinstance(location, Path) else backup
        kept = copies.keep_copy(location, beside) if holds_work else None
        tables.replace(tables.movable(), source=source, target=store.db)
    return kept


def _needs_force(store: Location, state: str) -> Refusal:
    return Refusal(f"The store {store} {state}. To replace it and keep a dated copy, add --force.")


def _first_fault(db: Database) -> str | None:
    faults = integrity.file_faults(db) or integrity.schema_faults(db) or log_faults(Store(db))
    return f"{faults[0].rstrip('.')}." if faults else None


def _location(workspace: Workspace, other_than: Path) -> Location:
    assert workspace.identity
    location = workspace.identity.database
    if isinstance(location, Path) and copies.is_part_of(other_than, location):
        raise Refusal(f"{other_than} is the store itself. Name another file.")
    return location

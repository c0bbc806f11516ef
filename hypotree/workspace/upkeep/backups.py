"""Backing a store up while it is in use, and bringing a backup back."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from hypotree.model.errors import Refusal, StoreError
from hypotree.store import copies, integrity, tables
from hypotree.store.database import DamagedStore, Database
from hypotree.store.store import Store
from hypotree.workspace.upkeep.doctor import log_faults
from hypotree.workspace.workspace import Workspace


@dataclass(frozen=True)
class Restored:
    events: int
    kept: Path | None
    """Where the store that it replaced now is."""


def back_up(workspace: Workspace, target: Path, *, force: bool) -> int:
    """Returns the number of events in the backup."""
    path = _store_path(workspace, other_than=target)
    if not workspace.exists:
        raise Refusal(f"There is no store at {path} yet, so there is nothing to back up.")
    if not force:
        copies.check_free(target)
    if copies.is_in_use(target):
        raise Refusal(f"{target} is a database in use, as {target}-wal shows. Choose another name.")
    with (
        workspace.transaction(write=False) as store,
        copies.written(store.db, target, overwrite=force) as copy,
    ):
        if fault := _first_fault(copy):
            raise StoreError(f"No backup was made of {path}. {fault} Run `hypotree doctor`.")
        return Store(copy).log.end()[0]


def restore(workspace: Workspace, backup: Path, *, force: bool) -> Restored:
    path = _store_path(workspace, other_than=backup)
    # Opening it upgrades an older format, which must not happen to the backup itself.
    with copies.private_copy(backup) as copy:
        events = _validate(copy, backup)
        with closing(Database(copy, shown_as=backup)) as source:
            try:
                return Restored(events, _overwrite(workspace, source, path, force=force))
            except DamagedStore as damage:
                if not force:
                    raise _needs_force(path, f"cannot be used: {damage.cause}") from damage
            workspace.close()
            return Restored(events, copies.swap_in(source, path))


def _validate(copy: Path, backup: Path) -> int:
    try:
        with closing(Database(copy, shown_as=backup)) as db, db.transaction(write=False):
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


def _overwrite(workspace: Workspace, source: Database, path: Path, *, force: bool) -> Path | None:
    """Under the write lock, so every acknowledged write is in the kept copy or comes after."""
    with workspace.transaction(write=True) as store:
        if integrity.file_faults(store.db):
            raise DamagedStore(path)
        holds_work = tables.holds_work(store.db)
        if holds_work and not force:
            raise _needs_force(path, "is not empty")
        kept = copies.keep(path) if holds_work else None
        tables.replace(tables.all_tables(), source=source, target=store.db)
    return kept


def _needs_force(path: Path, state: str) -> Refusal:
    return Refusal(f"The store {path} {state}. To replace it and keep a dated copy, add --force.")


def _first_fault(db: Database) -> str | None:
    faults = integrity.file_faults(db) or integrity.schema_faults(db) or log_faults(Store(db))
    return f"{faults[0].rstrip('.')}." if faults else None


def _store_path(workspace: Workspace, other_than: Path) -> Path:
    assert workspace.identity
    path = workspace.identity.database
    if copies.is_part_of(other_than, path):
        raise Refusal(f"{other_than} is the store itself. Name another file.")
    return path

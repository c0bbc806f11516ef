"""Finds what is wrong with a store, and makes its projections again from its log."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from hypotree.asp.sandbox import RuleFailure
from hypotree.engine.replay import replay, replay_at_once, scratch_store
from hypotree.engine.workspace import Workspace
from hypotree.model.errors import Refusal, StoreError
from hypotree.model.events import RulesAdopted
from hypotree.store import copies, integrity, tables
from hypotree.store.database import DamagedStore
from hypotree.store.sqlite import Sqlite
from hypotree.store.store import Store
from hypotree.transfer.admission import matches_its_digest


class Part(StrEnum):
    FILE = "file"
    LOG = "log"
    PROJECTIONS = "projections"


@dataclass
class Examination:
    """The faults of a store, by part. A part that could not be checked has no entry."""

    events: int = 0
    faults: dict[Part, list[str]] = field(default_factory=dict)

    @property
    def is_sound(self) -> bool:
        return not any(self.faults.values())

    @property
    def can_be_rebuilt(self) -> bool:
        return self.faults.get(Part.LOG) == []


class BrokenLog(StoreError):
    def __init__(self, fault: str) -> None:
        super().__init__(
            f"{fault} Nothing can be rebuilt from a damaged log. "
            "`hypotree restore FILE --force` brings back a backup."
        )
        self.fault = fault


def examine(workspace: Workspace, *, full: bool = False) -> Examination:
    """Check one snapshot of the store, and log nothing. `full` compares its history too."""
    found = Examination()
    # Once SQLite has met damage, even the end of the transaction fails.
    try:
        with workspace.transaction(write=False) as store:
            found.faults[Part.FILE] = integrity.file_faults(store.db)
            _examine_contents(store, found, full=full)
    except DamagedStore as damage:
        if found.is_sound:
            found.faults[Part.FILE] = [f"It cannot be read: {damage.cause}."]
    return found


def rebuild(workspace: Workspace) -> Path | None:
    """Make the projections again from the log.

    If the file itself had to be replaced, returns where the damaged one is kept.
    """
    with closing(Sqlite()) as replayed:
        is_replayed = False
        try:
            with workspace.transaction(write=True) as store:
                if faults := log_faults(store):
                    raise BrokenLog(faults[0])
                with replayed.transaction(write=True):
                    _replay(store, Store(replayed), full=True)
                is_replayed = True
                if integrity.file_faults(store.db):
                    for table in (*tables.WORKING_STATE, "tokens"):
                        with suppress(DamagedStore), replayed.transaction(write=True):
                            tables.copy_rows(table, source=store.db, target=replayed)
                    raise DamagedStore(store.db.name)
                tables.replace(tables.projections(), source=replayed, target=store.db)
        except DamagedStore as damage:
            if not is_replayed:
                raise BrokenLog(f"The log cannot be read: {damage.cause}.") from damage
            if not (workspace.identity and isinstance(path := workspace.identity.database, Path)):
                raise
            workspace.close()
            return copies.swap_in(replayed, path)
    return None


def log_faults(store: Store) -> list[str]:
    return integrity.log_faults(store.db) or [
        f"The rules in event {event.seq} do not match their digest."
        for event in store.log.events()
        if isinstance(event.payload, RulesAdopted) and not matches_its_digest(event.payload)
    ]


def _examine_contents(store: Store, found: Examination, *, full: bool) -> None:
    found.faults[Part.LOG] = log_faults(store)
    if found.faults[Part.LOG]:
        return
    found.events = store.log.end()[0]
    with scratch_store() as replayed:
        try:
            _replay(store, replayed, full=full)
        except BrokenLog as broken:
            found.faults[Part.LOG] = [broken.fault]
            return
        missing = integrity.schema_faults(store.db)
        found.faults[Part.PROJECTIONS] = missing or list(_differences(store, replayed, full=full))


def _replay(store: Store, into: Store, *, full: bool) -> None:
    try:
        with store.db.plain_errors():
            (replay if full else replay_at_once)(store.log.events(), into)
    except (StoreError, MemoryError):
        raise  # A dropped connection or a lack of memory says nothing about the log.
    except RuleFailure as failure:
        raise Refusal(
            f"The log could not be replayed, as {failure.cause}. "
            "Raise rule_seconds or rule_megabytes in hypotree.yaml."
        ) from failure
    except Exception as error:  # An event that decodes can still be wrong in any way.
        raise BrokenLog(f"The log cannot be replayed past event {into.log.end()[0]}.") from error


def _differences(store: Store, replayed: Store, *, full: bool) -> Iterator[str]:
    for table in tables.projections():
        if (full or table != "history") and (
            difference := integrity.difference(table, stored=store.db, replayed=replayed.db)
        ):
            yield difference

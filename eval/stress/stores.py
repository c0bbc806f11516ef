"""Scratch stores on disk: using them as an agent does, and auditing what they hold."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from eval.clients import Tools, in_process
from hypotree.engine.replay import replay, scratch_store
from hypotree.project.identity import PROJECT_FOLDER
from hypotree.store.sqlite import Sqlite
from hypotree.store.store import Store

Result = tuple[int, str]  # An evidence id, and the node that it is about.

_NOT_FROM_THE_LOG = {"hypotree_format", "leases"}


@dataclass(frozen=True)
class Contents:
    """What two runs of the same calls agree on."""

    statuses: dict[str, str]
    edges: frozenset[tuple[str, str]]
    results: frozenset[Result]


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def database(self) -> Path:
        return self.folder / "store" / "beliefs.db"

    def open(self) -> AbstractContextManager[Tools]:
        """An SQLite connection must not cross a fork, so leave this before starting a process."""
        return in_process(self.database, project=self.folder)

    @contextmanager
    def copy(self) -> Iterator["Project"]:
        with scratch_project() as twin:
            shutil.copytree(self.folder, twin.folder, dirs_exist_ok=True)
            yield twin

    def contents(self) -> Contents:
        """Not through the tools, which would first adopt whatever rule files there are."""
        with self._store() as store:
            ids = store.graph.ids()
            return Contents(
                {node_id: belief.status for node_id, belief in store.beliefs.of(ids).items()},
                frozenset((edge.src, edge.dst) for edge in store.graph.edges_into(ids)),
                frozenset(store.db.rows("SELECT id, node_id FROM evidence")),
            )

    def inconsistencies(self) -> list[str]:
        """What SQLite finds wrong, and the tables that a replay of the log fills differently."""
        with self._store() as store, scratch_store() as rebuilt:
            damage = [line for line in store.db.column("PRAGMA integrity_check") if line != "ok"]
            replay(store.log.events(), rebuilt)
            stored, replayed = _tables(store), _tables(rebuilt)
        differing = sorted(
            name for name in stored | replayed if stored.get(name) != replayed.get(name)
        )
        return damage + [f"The table {name} differs from a replay." for name in differing]

    @contextmanager
    def _store(self) -> Iterator[Store]:
        # As a writer, which shows that no dead process has left the store locked.
        with closing(Sqlite(self.database)) as db, db.transaction(write=True):
            yield Store(db)


@contextmanager
def scratch_project() -> Iterator[Project]:
    """Its store does not exist yet."""
    with TemporaryDirectory(prefix="hypotree-stress-") as folder:
        Path(folder, PROJECT_FOLDER).mkdir()
        yield Project(Path(folder))


def _tables(store: Store) -> dict[str, Counter[object]]:
    names = set(store.db.column("SELECT name FROM sqlite_master WHERE type = 'table'"))
    return {
        name: Counter(store.db.rows(f"SELECT * FROM {name}")) for name in names - _NOT_FROM_THE_LOG
    }

"""An open workspace: its store, and the project that it belongs to."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.engine.replay import rebuild_past, scratch_store
from hypotree.model.errors import Refusal
from hypotree.project.config import Config
from hypotree.project.git import Repository
from hypotree.project.identity import Identity
from hypotree.project.project import Project
from hypotree.store import locations, tables
from hypotree.store.store import Store

if TYPE_CHECKING:
    from numpy.random import Generator

_log = logging.getLogger(__name__)


class Workspace:
    """With no identity, it lives in memory and belongs to no project.

    An identity that is a function is asked for on first use, and again until it succeeds.
    """

    def __init__(
        self,
        identity: Identity | Callable[[], Identity] | None = None,
        *,
        read_only: bool = False,
        seed: int | None = None,
        shipped_rules: RuleSet | None = None,
    ) -> None:
        self.read_only = read_only
        self.shipped_rules = shipped_rules or builtin_rules()
        self.one_at_a_time = threading.RLock()
        self._identity = identity
        self._seed = seed
        self._config = Config()
        self._store: Store | None = None
        self.frozen_at: str | None = None
        """For a copy of the past, its time."""
        self.untold: list[str] = []
        """What an upgrade did. It waits here for a reply, as a request may yet be refused."""

    @cached_property
    def project(self) -> Project | None:
        identity = self._identity() if callable(self._identity) else self._identity
        return Project(identity) if identity else None

    @property
    def identity(self) -> Identity | None:
        return self.project.identity if self.project else None

    @property
    def repository(self) -> Repository | None:
        return self.identity.repository if self.identity else None

    @property
    def exists(self) -> bool:
        return bool(self._store or (self.identity and locations.exists(self.identity.database)))

    @cached_property
    def rng(self) -> "Generator":
        from numpy.random import default_rng

        return default_rng(self._seed)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Store]:
        """The first write creates the store. Until then, reads see an empty one."""
        config = self.project.config if self.project else self._config
        limits = sandbox.Limits(config.rule_seconds, config.rule_megabytes)
        with self.one_at_a_time, sandbox.limits(limits):
            if write and self.read_only:
                raise Refusal("This workspace was opened read-only, so nothing can be changed.")
            if not write and not self.exists:
                with scratch_store(write=False) as empty:
                    yield empty
                return
            store = self._opened()
            with store.db.transaction(write=write), tables.up_to_date(store.db) as db:
                yield store if db is store.db else Store(db)

    def as_of(self, time: str) -> "Workspace":
        """A read-only copy in memory, as this was at that time."""
        past = Workspace()
        with self.transaction(write=False) as store, past._opened().db.transaction(write=True):
            rebuild_past(store, time, into=past._opened())
        past.read_only, past.frozen_at = True, time
        past._config = self.project.config if self.project else self._config
        return past

    def take_upgrade_warnings(self) -> list[str]:
        """Say what an upgrade did to the store and its beliefs, to the first who asks."""
        warnings, self.untold = self.untold, []
        db = self._store and self._store.db
        if not (db and (earlier := db.upgraded_from)):
            return warnings
        db.upgraded_from = None
        of_format = (
            f"The store was upgraded from format {earlier}, so older releases of hypotree now "
            "refuse it. Upgrade all who share it. --read-only looks at a store without upgrading."
        )
        return [of_format, *warnings]

    def close(self) -> None:
        with self.one_at_a_time:
            for untold in self.take_upgrade_warnings():
                _log.warning("warning: %s", untold)
            if self._store:
                self._store.db.close()
            self._store = None

    def _opened(self) -> Store:
        if not self._store:
            location = self.identity.database if self.identity else None
            self._store = Store(locations.open_database(location, read_only=self.read_only))
        return self._store

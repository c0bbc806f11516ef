"""An open workspace, and one caller's use of it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hypotree.logic.ruleset import RuleSet, builtin_rules
from hypotree.model.beliefs import Change
from hypotree.model.errors import Refusal
from hypotree.model.events import CheckoutMoved, Payload
from hypotree.model.leases import Caller
from hypotree.store.database import Database
from hypotree.store.store import Store
from hypotree.workspace.adoption import rules_to_adopt
from hypotree.workspace.command import Command
from hypotree.workspace.git import Repository
from hypotree.workspace.identity import Identity
from hypotree.workspace.replay import scratch_store

if TYPE_CHECKING:
    from numpy.random import Generator


class Workspace:
    """With no identity, it lives in memory and belongs to no project."""

    def __init__(
        self,
        identity: Identity | None = None,
        *,
        read_only: bool = False,
        seed: int | None = None,
        shipped_rules: RuleSet | None = None,
    ) -> None:
        self.identity = identity
        self.read_only = read_only
        self.shipped_rules = shipped_rules or builtin_rules()
        self._seed = seed
        self._store: Store | None = None
        self._one_at_a_time = threading.RLock()

    @property
    def path(self) -> Path | None:
        return self.identity.database if self.identity else None

    @property
    def repository(self) -> Repository | None:
        return self.identity.repository if self.identity else None

    @property
    def exists(self) -> bool:
        return self._store is not None or (self.path is not None and self.path.exists())

    @cached_property
    def rng(self) -> "Generator":
        from numpy.random import default_rng

        return default_rng(self._seed)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Store]:
        """The first write creates the store. Until then, reads see an empty one."""
        with self._one_at_a_time:
            if write and self.read_only:
                raise Refusal("This workspace was opened read-only, so nothing can be changed.")
            if not write and not self.exists:
                with scratch_store() as empty:
                    yield empty
                return
            self._store = self._store or Store(Database(self.path, read_only=self.read_only))
            with self._store.db.transaction(write=write):
                yield self._store

    def close(self) -> None:
        with self._one_at_a_time:
            if self._store:
                self._store.db.close()
            self._store = None


class Call:
    """One request by one caller. It gathers the changes and warnings to report."""

    def __init__(self, workspace: Workspace, caller: Caller) -> None:
        self.workspace = workspace
        self.caller = caller
        self.changes: list[Change] = []
        self.warnings: list[str] = []

    @contextmanager
    def read(self) -> Iterator[Store]:
        workspace = self.workspace
        with workspace.transaction(write=False) as store:
            if workspace.read_only or not workspace.exists or not self._news(store):
                yield store
                return
        with self.write():
            pass
        with workspace.transaction(write=False) as store:
            yield store

    @contextmanager
    def write(self) -> Iterator[Command]:
        with self.workspace.transaction(write=True) as store:
            command = Command(store, self.caller)
            for payload in self._news(store):
                command.append(payload)
            command.settle()
            yield command
            command.settle()
        self.changes += command.changes
        self.warnings += command.warnings

    def _news(self, store: Store) -> list[Payload]:
        """What has changed around the workspace, and must be logged before the rules see it."""
        news: list[Payload] = []
        if adopted := rules_to_adopt(store, self.workspace.shipped_rules):
            news.append(adopted)
        if repository := self.workspace.repository:
            commit = repository.head().commit
            if commit and commit != store.log.checkout():
                news.append(CheckoutMoved(commit))
        return news

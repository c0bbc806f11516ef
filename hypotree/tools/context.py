"""What a tool gets for one request: transactions on an up-to-date log, and news to report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from hypotree.commands.project_changes import catch_up, is_behind
from hypotree.commands.transaction import Transaction
from hypotree.engine import adoption, replay
from hypotree.engine.workspace import Workspace
from hypotree.model.beliefs import Change
from hypotree.model.callers import Caller, GitContext
from hypotree.model.errors import HypotreeError
from hypotree.model.nodes import Node
from hypotree.project.embedding import installed_model
from hypotree.store.database import ReadOnlyStore
from hypotree.store.store import Store
from hypotree.views.briefing import FILE_BYTES, Options, write_briefing
from hypotree.views.repeats import Repeats, is_an_idea, repeat_warning


class RequestContext:
    """Opens a request's transactions, and collects the changes and warnings for its reply.

    Before each transaction it logs any edited rules or new commit, so that beliefs are current.
    `check_wanted` raises if the caller has given up. It is called after each wait for a lock,
    until the request has written something.
    """

    def __init__(
        self,
        workspace: Workspace,
        caller: Caller,
        check_wanted: Callable[[], None] | None = None,
        *,
        is_brief: bool = False,
    ) -> None:
        self.workspace = workspace
        self.caller = caller
        self.is_brief = is_brief
        self.changes: list[Change] = []
        self.warnings: list[str] = []
        self._check_wanted = check_wanted

    @contextmanager
    def read(self, as_of: str | None = None) -> Iterator[Store]:
        with self._up_to_date(write=False) as present, replay.as_of(present, as_of) as store:
            yield store

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        self.caller.check_may_write()
        with self._up_to_date(write=True) as store:
            transaction = Transaction(store, self.caller)
            yield transaction
            transaction.settle()
        self._check_wanted = None
        self.report(transaction)
        self._update_briefing()
        self._warn_of_repeats([*filter(is_an_idea, transaction.declared)])

    @contextmanager
    def what_if(self) -> Iterator[Transaction]:
        """A write to a throwaway copy, where all is allowed. The transaction holds its changes."""
        with self.read() as store, replay.copy_of(store) as copy:
            transaction = Transaction(copy, replace(self.caller, scope=None))
            yield transaction
            transaction.settle()

    def git_context(self) -> GitContext:
        """A remote caller measures on its own machine, so the server's checkout says nothing."""
        project = self.workspace.project
        return project.git_context() if project and not self.caller.is_remote else self.caller.git

    def report(self, transaction: Transaction) -> None:
        self.changes += transaction.changes
        self.warnings += transaction.warnings

    @contextmanager
    def _up_to_date(self, *, write: bool) -> Iterator[Store]:
        workspace = self.workspace
        with workspace.one_at_a_time:
            if workspace.project:
                self.warnings += workspace.project.refresh()
            with self._transaction(write=write) as store:
                may_log = workspace.exists and not workspace.read_only
                if not (may_log and is_behind(workspace, store, self.caller)):
                    self._warn_of_rules(store)
                    yield store
                    return
            # A transaction of its own, so that it stands even if the request is refused.
            try:
                with self._transaction(write=True) as store:
                    transaction, of_upgrade = catch_up(workspace, store, self.caller)
            except ReadOnlyStore:
                self.warnings.append(
                    "The store cannot be written from here, so this shows it as it was last "
                    "written. The checkout, the rules or the settings have changed since."
                )
            else:
                workspace.untold += of_upgrade
                self.report(transaction)
                self._update_briefing()
            with self._transaction(write=write) as store:
                self._warn_of_rules(store)
                yield store

    @contextmanager
    def _transaction(self, *, write: bool) -> Iterator[Store]:
        with self.workspace.transaction(write=write) as store:
            if self._check_wanted:
                self._check_wanted()
            yield store

    def _update_briefing(self) -> None:
        """The write has been committed, so a failure here is only a warning."""
        project = self.workspace.project
        try:
            if project and (path := project.briefing_path()):
                # Under the write lock, so that a slower process cannot put back an older text.
                with self.workspace.transaction(write=True) as store:
                    write_briefing(store, path, Options(FILE_BYTES))
        except HypotreeError as error:
            self.warnings.append(f"The briefing file was not updated. {error}")

    def _warn_of_repeats(self, new: list[Node]) -> None:
        """The write has been committed, and the model runs between two reads, under no lock."""
        workspace = self.workspace
        try:
            if not (new and (model := installed_model())):
                return
            with workspace.one_at_a_time, workspace.transaction(write=False) as store:
                repeats = Repeats(store, new)
            pairs = repeats.pairs(model)
            with workspace.one_at_a_time, workspace.transaction(write=False) as store:
                self.warnings += filter(None, (repeat_warning(store, *pair) for pair in pairs))
            self.warnings += repeats.warnings
        except HypotreeError as error:
            self.warnings.append(f"Nothing was compared with ideas that failed before. {error}")

    def _warn_of_rules(self, store: Store) -> None:
        if source := self.workspace.project and self.workspace.project.rule_source:
            digest, problems = store.log.last_seen(source.key)
            if digest == source.digest:
                self.warnings += adoption.not_in_force(store, problems)
            if self.caller.is_remote and adoption.is_overruled(store, source):
                self.warnings.append("The rules in force are another server's, not this one's.")

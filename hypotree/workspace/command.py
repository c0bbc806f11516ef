"""The write path: append events, let the rules settle them, report what changed."""

from hypotree.logic.ruleset import RuleSet
from hypotree.model import times
from hypotree.model.beliefs import Change
from hypotree.model.events import Event, Payload
from hypotree.model.leases import Caller
from hypotree.store.store import Store
from hypotree.workspace.adoption import rules_in_force
from hypotree.workspace.settling import settle


class Command:
    """One write transaction. The projections follow each event at once, beliefs on `settle`."""

    def __init__(self, store: Store, caller: Caller) -> None:
        self.store = store
        self.caller = caller
        self.changes: list[Change] = []
        self.warnings: list[str] = []
        self._seq, last_time = store.log.end()
        # One time for the whole command, and never before the last, whatever the clock does.
        self.time = times.after(last_time)
        self._last: Event | None = None
        self._touched: set[str] = set()

    @property
    def rules(self) -> RuleSet:
        return rules_in_force(self.store)

    def append(self, payload: Payload) -> None:
        self._seq += 1
        batch = self._last.batch if self._last else self._seq
        self._last = Event(self._seq, batch, self.time, self.caller.author, payload)
        self.store.log.append(self._last)
        self._touched.update(self.store.project(self._last))

    def settle(self) -> None:
        if self._last and self._touched:
            self.changes += settle(self.store, self.rules, self._touched, self._last)
        self._last, self._touched = None, set()

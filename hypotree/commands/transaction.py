"""The write path: append events, let the rules settle them, report what changed."""

from collections.abc import Sequence

from hypotree.asp.ruleset import RuleSet
from hypotree.asp.sandbox import RuleFailure
from hypotree.commands import notices
from hypotree.engine.adoption import fall_back, not_in_force, rules_in_force
from hypotree.engine.proofs import word_warnings
from hypotree.engine.settling import Settlement, settle
from hypotree.model import times
from hypotree.model.beliefs import Change
from hypotree.model.callers import Caller
from hypotree.model.events import Event, GoalReturned, NodeDeclared, Payload, ValuesNamed
from hypotree.model.nodes import Node, Status
from hypotree.model.text import quoted
from hypotree.store.store import Store


class Transaction:
    """One write transaction. The projections follow each event at once, beliefs on `settle`."""

    def __init__(self, store: Store, caller: Caller) -> None:
        self.store = store
        self.caller = caller
        self.changes: list[Change] = []
        self.warnings: list[str] = []
        self.declared: list[Node] = []
        self._seq, last_time = store.log.end()
        # One time for the whole command, and never before the last, whatever the clock does.
        self.time = times.after(last_time, store.db.now())
        self._last: Event | None = None
        self._touched: dict[str, None] = {}  # In order, which the store writes faster.

    @property
    def rules(self) -> RuleSet:
        return rules_in_force(self.store)

    def append(self, *payloads: Payload) -> None:
        if not payloads:
            return
        batch = self._last.batch if self._last else self._seq + 1
        logged = [
            Event(seq, batch, self.time, self.caller.author, payload)
            for seq, payload in enumerate(payloads, self._seq + 1)
        ]
        self._last = logged[-1]
        self._seq = self._last.seq
        self.store.log.append(*logged)
        self.declared += (each.node for each in payloads if isinstance(each, NodeDeclared))
        self._touched.update(dict.fromkeys(self.store.project(*logged)))

    def settle(self) -> None:
        """End the batch: bring the beliefs up to date with what was appended."""
        settlement = self._settle_or_fall_back() if self._touched else Settlement()
        batch = self._last.batch if self._last and self._touched else None
        self._last, self._touched = None, {}
        self.changes += settlement.changes
        self.warnings += word_warnings(self.store, settlement.new_warnings)
        self.warnings += [*settlement.remarks, *notices.of_discounts(self.store, settlement)]
        for notice in notices.of_moot_experiments(self.store, self.caller, settlement.changes):
            self.store.messages.post(notice, self.time)
        if settlement.naming:
            self.name_values(settlement.naming)
            self.settle()
        if batch:
            self._review_sub_goals(batch)

    def name_values(self, naming: Sequence[ValuesNamed]) -> None:
        self.append(*naming)
        self.warnings += (
            f"Goals with different metrics judge result {quoted(named.evidence_ids)}, whose value "
            "has no name, so it counts for none of them. Record it again, in metrics."
            for named in naming
            if not named.metric_name
            and not all(self.store.records.get(i).evidence.metrics for i in named.evidence_ids)
        )

    def _review_sub_goals(self, batch: int) -> None:
        """Return each sub-goal that is now met, and tell of those and of budgets that ran out."""
        store = self.store
        tree = store.delegations.tree()
        if not (out := [each.goal_id for each in tree.sub_goals.values() if each.is_open]):
            return
        met = [i for i, goal in store.beliefs.of(out).items() if goal.status is Status.VERIFIED]
        ended = sorted({each.goal_id for goal_id in met for each in tree.ending_with(goal_id)})
        self.append(*map(GoalReturned, ended))
        self.settle()
        for notice in notices.of_sub_goals(store, met, ended, batch):
            store.messages.post(notice, self.time)

    def _settle_or_fall_back(self, *, fell_back: bool = False) -> Settlement:
        """Rules that fail are replaced within the same batch, so no result is lost to them."""
        assert self._last
        rules = self.rules
        if not rules.project:
            return settle(self.store, rules, self._touched, self._last)
        try:
            with self.store.db.attempt():
                return settle(self.store, rules, self._touched, self._last)
        except RuleFailure as failure:
            rejected, fallback = fall_back(self.store, failure, to_builtin=fell_back)
        self.append(rejected, fallback)
        settlement = self._settle_or_fall_back(fell_back=True)
        if not fell_back:
            self.warnings += not_in_force(self.store, rejected.problems)
        return settlement

"""Adds budgets up the tree of goals that agents have handed to one another.

Nothing here is stored: what was spent is read from the results, and from the live leases.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from hypotree.engine.counted import counted_records
from hypotree.evidence.best import is_for_another_metric
from hypotree.model.evidence import EvidenceKind, LoggedEvidence
from hypotree.model.handover import SubGoal
from hypotree.model.nodes import Node
from hypotree.planning.scope import work_of
from hypotree.store.store import Store

# The `seq` of a lease, whose result is still to come.
_NOT_YET = sys.maxsize


class Expense(NamedTuple):
    """A result or a lease."""

    seq: int
    node_id: str
    author: str
    experiments: int = 1


@dataclass(frozen=True)
class Account:
    """A goal's budget. Its expenses include those of all the goals under it."""

    budget: int | None
    expenses: frozenset[Expense]
    handed_out: int
    """What its sub-goals were given, and may still spend."""

    def spent_before(self, seq: int) -> int:
        return sum(each.experiments for each in self.expenses if each.seq < seq)

    @property
    def spent(self) -> int:
        return self.spent_before(_NOT_YET)

    @property
    def leased(self) -> list[str]:
        return sorted(each.node_id for each in self.expenses if each.seq == _NOT_YET)

    @property
    def committed(self) -> int:
        return self.spent + len(self.leased) + self.handed_out

    @property
    def left(self) -> int | None:
        return None if self.budget is None else max(self.budget - self.committed, 0)

    @property
    def is_spent(self) -> bool:
        return self.budget is not None and self.spent >= self.budget


class Ledger:
    """The accounts of the goals in a tree, and of those `goals` that need one."""

    def __init__(self, store: Store, goals: Iterable[Node] = ()) -> None:
        self._store = store
        self.tree = tree = store.delegations.tree()
        ids = tree.goal_ids()
        self.goals = store.graph.nodes(ids) if ids else {}
        self.accounts: dict[str, Account] = {}
        self._expenses: dict[str, frozenset[Expense]] = {}
        self._own: dict[str, Account] = {}
        for goal_id in ids:
            if goal_id not in tree.sub_goals:
                self._open_account(self.goals[goal_id], frozenset())
        for goal in goals:
            self.include(goal)

    def include(self, goal: Node) -> None:
        """Open an account for a goal outside the tree, if no strategy keeps its budget."""
        has_strategy = goal.is_search or goal.diagnose or goal.baseline
        if goal.budget and not has_strategy and goal.id not in self.goals:
            self.goals[goal.id] = goal
            self._open_account(goal, frozenset())

    def paying_for(self, goal_id: str) -> Account:
        """A goal's account or, once it has been returned, that of the goal that it went back to."""
        return _tighter(self.accounts[self.tree.payer(goal_id)], self._own[goal_id])

    def _open_account(self, goal: Node, charged_elsewhere: frozenset[Expense]) -> int:
        """Returns how much of the budget above this goal must stay reserved for it."""
        expenses, children = self._under(goal.id), self.tree.children(goal.id)
        payers = self._share_out(expenses - charged_elsewhere, children)
        handed_out = sum(
            self._open_account(
                self.goals[child.goal_id],
                charged_elsewhere.union(e for e, payer in payers.items() if payer != child),
            )
            for child in children
        )
        own = self._own[goal.id] = Account(goal.budget, expenses, handed_out)
        if not (held := self.tree.sub_goals.get(goal.id)):
            self.accounts[goal.id] = own
            return 0
        charged = frozenset(e for e in expenses - charged_elsewhere if held.covers(e.seq))
        given = replace(own, budget=held.budget, expenses=charged)
        self.accounts[goal.id] = _tighter(given, own) if held.is_open else given
        return (given.left or 0) + handed_out if held.is_open else 0

    def _share_out(
        self, expenses: Collection[Expense], children: Collection[SubGoal]
    ) -> Mapping[Expense, SubGoal]:
        """Who pays for each expense: its author's sub-goal, or else the first with budget left."""
        payers: dict[Expense, SubGoal] = {}
        paid: Counter[SubGoal] = Counter()
        teams = {c: {c.agent, *(e.agent for e in self.tree.below(c.goal_id))} for c in children}
        for expense in sorted(expenses) if children else ():
            if needing := [
                child
                for child in children
                if child.covers(expense.seq) and expense in self._under(child.goal_id)
            ]:
                payer = min(
                    needing, key=lambda c: (expense.author not in teams[c], paid[c] >= c.budget)
                )
                payers[expense] = payer
                paid[payer] += expense.experiments
        return payers

    def _under(self, goal_id: str) -> frozenset[Expense]:
        """A goal's own expenses, and those of each sub-goal since it was first handed out."""
        if goal_id not in self._expenses:
            found = set(_expenses_of(self._store, self.goals[goal_id]))
            for child in self.tree.children(goal_id):
                found.update(e for e in self._under(child.goal_id) if e.seq > child.joined_seq)
            # Goals of two kinds may put different prices on one result.
            dearest = {(each.seq, each.node_id): each for each in sorted(found)}
            self._expenses[goal_id] = frozenset(dearest.values())
        return self._expenses[goal_id]


def _tighter(given: Account, own: Account) -> Account:
    """The account with less left, as a sub-goal may also have a `budget` of its own."""
    return own if own.left is not None and (given.left is None or own.left < given.left) else given


def _expenses_of(store: Store, goal: Node) -> Iterator[Expense]:
    """In the goal's own unit: a change to a baseline, a run of a flaky test, or else a result."""
    ids = set(store.changes.of(goal.id)) if goal.baseline else work_of(store, goal.id)
    results: dict[str, list[Expense]] = defaultdict(list)
    for node_id, record in counted_records(store, ids).items():
        for entry in record:
            if isinstance(entry, LoggedEvidence) and _is_experiment(goal, entry):
                runs = max(entry.evidence.runs, 1) if goal.flaky_questions else 1
                results[node_id].append(Expense(entry.seq, node_id, entry.author, runs))
    for lease in store.leases.active():
        if lease.node_id in ids:
            results[lease.node_id].append(Expense(_NOT_YET, lease.node_id, lease.owner))
    for expenses in results.values():
        yield from [min(expenses)] if goal.baseline else expenses


def _is_experiment(goal: Node, logged: LoggedEvidence) -> bool:
    result = logged.evidence
    is_anothers = goal.is_search and is_for_another_metric(goal, result)
    return result.kind is EvidenceKind.LOGICAL and not is_anothers

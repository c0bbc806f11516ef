"""Keeps a goal's next step within its budget, and off the work that its sub-goals were given."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from hypotree.model.nodes import Node
from hypotree.planning.budgets import Ledger
from hypotree.planning.diagnosis.progress import NextRun
from hypotree.planning.scope import Scope, scope_of, work_of
from hypotree.planning.steps import Done, DoneKind, Step, Target
from hypotree.store.store import Store

# These endings would be wrong advice while another agent holds the missing work.
_DEAD_ENDS = {DoneKind.GOAL_UNWIRED, DoneKind.NODES_NOT_OFFERED, DoneKind.TESTED_BUT_UNMET}


class OthersWork:
    """What some goals need, and so is not to be handed out for another."""

    def __init__(self, store: Store, goals: Iterable[Node]) -> None:
        self._needs = [(goal, work_of(store, goal.id)) for goal in goals]
        self._ids = frozenset[str]().union(*(ids for _, ids in self._needs))

    def outside(self, ids: Iterable[str]) -> Scope:
        return Scope(frozenset(ids) - self._ids)

    def removed_from(self, step: Step) -> Step:
        if isinstance(step, Done):
            return [] if step.request and self._has(step.request.members) else step
        return [
            target
            for target in step
            if not self._has(
                [target.node_id] if target.node_id else target.assignment.values(), target.values
            )
        ]

    def _has(self, members: Collection[str], ranges: Collection[str] = ()) -> bool:
        return any(
            ids.issuperset(members) and all(name in (goal.ranges or ()) for name in ranges)
            for goal, ids in self._needs
        )


class Allowance:
    """What one goal of a ledger may be handed now."""

    def __init__(self, store: Store, ledger: Ledger, goal: Node) -> None:
        self._store, self._ledger, self._goal = store, ledger, goal
        self._account = ledger.paying_for(goal.id)
        self._payer_id = ledger.tree.payer(goal.id)
        self._below = [each.goal_id for each in ledger.tree.below(self._payer_id) if each.is_open]
        self._others = OthersWork(store, (ledger.goals[each] for each in self._below))
        self.scope = self._others.outside(scope_of(store, goal.id).ids or ())

    def most(self, count: int) -> int:
        """How many targets to ask for. With a baseline, even a spent budget allows repeats."""
        left = self._account.left
        return count if left is None or self._goal.baseline else min(count, left)

    def confine(self, step: Step) -> Step:
        step = self._others.removed_from(step)
        if not isinstance(step, Done) and (targets := self._affordable(step)):
            return targets
        account = self._account
        if account.left == 0:
            if account.leased:
                return Done(DoneKind.RESULTS_AWAITED, tuple(account.leased))
            if not account.handed_out:
                return Done(DoneKind.BUDGET_SPENT, experiments=account.budget or 0)
            return self._waiting(DoneKind.BUDGET_HANDED_OUT)
        if not self._below:
            return step
        is_stalled = all(self._ledger.accounts[each].is_spent for each in self._below)
        waiting = self._waiting(DoneKind.SUB_GOALS_SPENT if is_stalled else DoneKind.HANDED_OUT)
        if not isinstance(step, Done) or step.reason.is_final or step.kind in _DEAD_ENDS:
            return waiting
        return replace(step, halted=waiting)

    def _waiting(self, kind: DoneKind) -> Done:
        children = self._ledger.tree.children(self._payer_id)
        return Done(kind, tuple(c.goal_id for c in children if c.is_open), (self._payer_id,))

    def _affordable(self, targets: list[Target]) -> list[Target]:
        if (left := self._account.left) is None:
            return targets
        kept = []
        for target in targets:
            if self._is_free(target):
                kept.append(target)
            elif left and isinstance(run := target.purpose, NextRun) and run.most_runs:
                runs = min(run.most_runs, left)
                kept.append(replace(target, purpose=replace(run, most_runs=runs)))
                left -= runs
            elif left:
                kept.append(target)
                left -= 1
        return kept

    def _is_free(self, target: Target) -> bool:
        """A goal with a baseline pays only for the first result of each change."""
        if not (self._goal.baseline and (node_id := target.node_id)):
            return False
        return node_id == self._goal.baseline or self._store.beliefs.get(node_id).readings > 0

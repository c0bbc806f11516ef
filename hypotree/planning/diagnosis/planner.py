"""Chooses the experiments that narrow a failed combination down to its cause."""

from collections.abc import Collection
from dataclasses import dataclass

from hypotree.planning.conflicts import Conflict, conflicts
from hypotree.planning.diagnosis.swaps import first_failures, next_swap
from hypotree.planning.scope import Scope
from hypotree.planning.trials import Trials
from hypotree.store.store import Store


@dataclass(frozen=True)
class Experiment:
    """Test `members` together at `depth`. With one member, that node is tested alone."""

    members: tuple[str, ...]
    depth: int
    failure_id: str | None = None
    swapped: tuple[str, str] | None = None


def next_experiments(
    store: Store, scope: Scope, leased: Collection[str], count: int
) -> list[Experiment]:
    """One combination, or up to `count` suspects to test alone, or nothing."""
    unresolved = [
        conflict
        for conflict in conflicts(store)
        if conflict.is_unresolved and conflict.is_combination and conflict.source in scope
    ]
    # Each swap that fails is a conflict too. Following those first would try everything.
    return (
        _swap(store, first_failures(unresolved))
        or _retests(store, scope, leased)[:count]
        or _swap(store, unresolved)
    )


def _swap(store: Store, unresolved: list[Conflict]) -> list[Experiment]:
    if not (unresolved and (swap := next_swap(store, Trials(store), unresolved))):
        return []
    conflict = swap.conflict
    return [Experiment(swap.members, conflict.depth, conflict.source, (swap.member, swap.rival))]


def _retests(store: Store, scope: Scope, leased: Collection[str]) -> list[Experiment]:
    found = store.beliefs.findings("last_resort", about=scope.ids)
    depths = dict(sorted(((str(a.args[0]), int(a.args[1])) for a in found), key=lambda p: p[1]))
    busy = {belief.question or belief.node_id for belief in store.beliefs.of(leased).values()}
    experiments = []
    for belief in store.beliefs.of(depths).values():
        if (slot := belief.question or belief.node_id) not in busy:
            busy.add(slot)
            experiments.append(Experiment((belief.node_id,), depths[belief.node_id]))
    return experiments

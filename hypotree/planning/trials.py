"""Looks up existing combinations by their members, so that none is asked for twice or in vain."""

from collections.abc import Collection
from functools import cached_property

from hypotree.model.beliefs import Belief
from hypotree.model.nodes import EdgeType, Status
from hypotree.model.readings import Verdict
from hypotree.planning.conflicts import CAUSE_FINDINGS, Cause, causes_in
from hypotree.store.store import Store

_RESULTS = (Verdict.PASSED, Verdict.FAILED, Verdict.SHORT)


class Trials:
    """Every combination node, tested or not, as its members and what is believed of it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        beliefs = store.beliefs.of(store.beliefs.marked("combination"))
        members = store.graph.parents(beliefs, EdgeType.DEPENDENCY)
        self.all = [(frozenset(members[node_id]), belief) for node_id, belief in beliefs.items()]
        self._by_members = dict(sorted(self.all, key=lambda trial: _is_closed(trial[1])))

    def node_for(self, members: Collection[str]) -> Belief | None:
        return self._by_members.get(frozenset(members))

    def ending_in(self, *verdicts: Verdict) -> list[tuple[frozenset[str], Belief]]:
        return [(members, belief) for members, belief in self.all if belief.verdict in verdicts]

    def worth_trying(self, members: Collection[str], depth: int) -> bool:
        """Whether a set is untried, and holds no cause or set that has failed at this depth."""
        wanted = frozenset(members)
        existing = self._by_members.get(wanted)
        if existing and _is_closed(existing):
            return False
        if any(pair <= wanted for pair in self.incompatible):
            return False
        if any(cause.explains(wanted, depth) for cause in self.causes):
            return False
        return not any(failed <= wanted and at <= depth for failed, at in self._failures)

    @cached_property
    def causes(self) -> list[Cause]:
        return causes_in(self._store.beliefs.findings(*CAUSE_FINDINGS))

    @cached_property
    def incompatible(self) -> list[frozenset[str]]:
        return incompatible_pairs(self._store)

    @cached_property
    def _failures(self) -> list[tuple[frozenset[str], int]]:
        return [(members, belief.depth) for members, belief in self.ending_in(Verdict.FAILED)]


def incompatible_pairs(store: Store) -> list[frozenset[str]]:
    return [frozenset(map(str, atom.args[:2])) for atom in store.beliefs.findings("incompatible")]


def _is_closed(belief: Belief) -> bool:
    """Whether a combination has a result, or has been ruled out without one."""
    return belief.verdict in _RESULTS or belief.status not in (Status.UNTESTED, Status.IN_PROGRESS)

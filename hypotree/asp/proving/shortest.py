"""Chooses the shortest proof of each atom from the instances that conclude it.

A fact has height 0, and a rule instance is one higher than its highest premise. Instances
are taken lowest first, and only once their premises are proved, so no proof is circular.
Ties go to the earlier rule and then to the earlier text, whatever the order of the facts.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush

from hypotree.asp.parsing import Aggregate
from hypotree.asp.proving.aggregates import Tally
from hypotree.asp.proving.tracing import Instance, is_group
from hypotree.asp.terms import split

Support = Mapping[str, Sequence[Instance]]
"""For an atom, one instance, or none if it is a fact. For a group, the members that it needs."""


def shortest_support(
    goals: Sequence[str],
    instances: Sequence[Instance],
    recursive_aggregates: Mapping[str, Aggregate],
) -> Support:
    return _Search(goals, instances, recursive_aggregates).run()


class _Search:
    def __init__(
        self,
        goals: Sequence[str],
        instances: Sequence[Instance],
        aggregates: Mapping[str, Aggregate],
    ) -> None:
        self._open_goals = set(goals)
        self._instances = instances
        self._unproved = [len(instance.premises) for instance in instances]
        self._users: dict[str, list[int]] = defaultdict(list, {goal: [] for goal in goals})
        self._candidates: dict[str, list[Instance]] = defaultdict(list)
        for index, instance in enumerate(instances):
            self._candidates[instance.conclusion].append(instance)
            for premise in instance.premises:
                self._users[premise].append(index)
        self._groups = {
            group: _Group(self._candidates[group], _tally(group, aggregates))
            for group in filter(is_group, self._users)
        }
        self._ready: list[tuple[int, Instance]] = []
        self._support: dict[str, Sequence[Instance]] = {}

    def run(self) -> Support:
        for instance in self._instances:
            if not instance.premises:
                self._offer(instance, premise_height=0)
        for premise in filter(self._needs_no_proof, self._users):
            self._settle(premise, (), height=0)
        while self._ready and self._open_goals:
            self._take(*heappop(self._ready))
        return self._support

    def _needs_no_proof(self, premise: str) -> bool:
        group = self._groups.get(premise)
        return group.is_complete if group else not self._candidates[premise]

    def _offer(self, instance: Instance, premise_height: int) -> None:
        rise = 0 if is_group(instance.conclusion) else 1
        heappush(self._ready, (premise_height + rise, instance))

    def _take(self, height: int, instance: Instance) -> None:
        conclusion = instance.conclusion
        if conclusion in self._support or conclusion not in self._users:
            return
        if group := self._groups.get(conclusion):
            group.add(instance)
            if group.is_complete:
                self._settle(conclusion, group.proved.values(), height)
        else:
            self._settle(conclusion, [instance], height)

    def _settle(self, conclusion: str, chosen: Iterable[Instance], height: int) -> None:
        self._support[conclusion] = sorted(chosen)
        self._open_goals.discard(conclusion)
        for index in self._users[conclusion]:
            self._unproved[index] -= 1
            if not self._unproved[index]:
                self._offer(self._instances[index], height)


class _Group:
    """Needs one proof of each distinct member, or of just enough to satisfy its tally."""

    def __init__(self, members: Iterable[Instance], tally: Tally | None) -> None:
        self._size = len({member.values for member in members})
        self._tally = tally
        self.proved: dict[tuple[str, ...], Instance] = {}

    @property
    def is_complete(self) -> bool:
        return self._tally.is_enough if self._tally else len(self.proved) == self._size

    def add(self, member: Instance) -> None:
        if member.values not in self.proved:
            self.proved[member.values] = member
            if self._tally:
                self._tally.add(member.values)


def _tally(group: str, recursive_aggregates: Mapping[str, Aggregate]) -> Tally | None:
    name, arguments = split(group)
    aggregate = recursive_aggregates.get(name)
    return Tally(aggregate, arguments[: len(aggregate.guards)]) if aggregate else None

"""Finds the shortest proof of an atom that holds, and writes it down as steps."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

import clingo

from hypotree.asp.lowering import solved_rules
from hypotree.asp.model import SolvedModel
from hypotree.asp.parsing import Aggregate
from hypotree.asp.predicate_graph import PredicateGraph
from hypotree.asp.proving.aggregates import RunningTotal
from hypotree.asp.proving.phrasing import Phrasing
from hypotree.asp.proving.tracing import Instance, Trace, is_group, trace
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import split, value
from hypotree.model.atoms import Atom
from hypotree.model.proofs import Proof, ProofStep

Support = Mapping[str, Sequence[Instance]]
"""What proves each atom (one instance, or none for a fact) and each group (its members)."""


def prove(rules: RuleSet, facts: str, goal: str) -> Proof | None:
    """The shortest proof of the ground atom `goal` from `facts`, or None if it does not hold."""
    root = str(clingo.parse_term(goal))
    solution = SolvedModel(rules, facts)
    steps = proof_steps(solution, [root]) if solution.holds([root]) else {}
    return Proof(root, steps) if steps else None


def proof_steps(
    solution: SolvedModel, goals: Sequence[str], avoiding: Collection[str] = frozenset()
) -> dict[str, ProofStep]:
    """The steps of the shortest proofs of `goals`, which must all hold.

    A goal that cannot be proved without one of the atoms in `avoiding` is left out.
    """
    parsed = solved_rules(solution.rules)
    traced = trace(PredicateGraph(parsed.rules), goals)
    shown = solution.shown_by("\n".join(traced.statements))
    # A fact needs no proof, even where a rule could conclude it too.
    instances = [
        instance
        for instance in map(traced.read_instance, shown)
        if instance and instance.conclusion not in solution.given
    ]
    support = _ShortestProofs(goals, instances, traced.recursive_aggregates, avoiding).run()

    phrasing = Phrasing(parsed.meanings, solution)
    writer = _StepWriter(solution.rules, traced, support, phrasing)
    steps: dict[str, ProofStep] = {}
    pending = [goal for goal in reversed(goals) if goal in support]
    while pending:
        atom = pending.pop()
        if atom not in steps:
            steps[atom] = writer.step(atom)
            pending += reversed(steps[atom].premises)
    return steps


class _ShortestProofs:
    """Chooses the shortest proof of each atom from the instances that conclude it.

    A fact has length 0, and a rule instance is one longer than its longest premise. Instances are
    taken shortest first, and only once their premises are proved, so no proof is circular. Ties go
    to the earlier rule and then to the earlier text, whatever the order of the facts.
    """

    def __init__(
        self,
        goals: Sequence[str],
        instances: Sequence[Instance],
        aggregates: Mapping[str, Aggregate],
        avoiding: Collection[str],
    ) -> None:
        self._avoiding = avoiding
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
            group: _GroupProgress(self._candidates[group], _running_total(group, aggregates))
            for group in filter(is_group, self._users)
        }
        self._ready: list[tuple[int, Instance]] = []
        self._support: dict[str, Sequence[Instance]] = {}

    def run(self) -> Support:
        for instance in self._instances:
            if not instance.premises:
                self._offer(instance, premise_length=0)
        for premise in filter(self._needs_no_proof, self._users):
            self._settle(premise, (), length=0)
        while self._ready and self._open_goals:
            self._take(*heappop(self._ready))
        return self._support

    def _needs_no_proof(self, premise: str) -> bool:
        group = self._groups.get(premise)
        return group.is_complete if group else not self._candidates[premise]

    def _offer(self, instance: Instance, premise_length: int) -> None:
        """Queues an instance whose premises are all proved."""
        own_step = 0 if is_group(instance.conclusion) else 1
        heappush(self._ready, (premise_length + own_step, instance))

    def _take(self, length: int, instance: Instance) -> None:
        """Uses an instance to prove its conclusion, unless a shorter one already has."""
        conclusion = instance.conclusion
        if conclusion in self._support or conclusion not in self._users:
            return
        if group := self._groups.get(conclusion):
            group.add(instance)
            if group.is_complete:
                self._settle(conclusion, group.proved.values(), length)
        else:
            self._settle(conclusion, [instance], length)

    def _settle(self, conclusion: str, chosen: Iterable[Instance], length: int) -> None:
        """Records a conclusion as proved, and queues the instances that waited only for it."""
        if conclusion in self._avoiding:
            return
        self._support[conclusion] = sorted(chosen)
        self._open_goals.discard(conclusion)
        for index in self._users[conclusion]:
            self._unproved[index] -= 1
            if not self._unproved[index]:
                self._offer(self._instances[index], length)


class _GroupProgress:
    """A group needs a proof of each member. A recursive aggregate needs just enough to hold."""

    def __init__(self, members: Iterable[Instance], total: RunningTotal | None) -> None:
        self._size = len({member.values for member in members})
        self._total = total
        self.proved: dict[tuple[str, ...], Instance] = {}

    @property
    def is_complete(self) -> bool:
        return self._total.is_enough if self._total else len(self.proved) == self._size

    def add(self, member: Instance) -> None:
        if member.values not in self.proved:
            self.proved[member.values] = member
            if self._total:
                self._total.add(member.values)


def _running_total(
    group: str, recursive_aggregates: Mapping[str, Aggregate]
) -> RunningTotal | None:
    name, arguments = split(group)
    aggregate = recursive_aggregates.get(name)
    return RunningTotal(aggregate, arguments[: len(aggregate.guards)]) if aggregate else None


@dataclass(frozen=True)
class _StepWriter:
    """Turns the instance chosen for an atom into a `ProofStep`."""

    rules: RuleSet
    traced: Trace
    support: Support
    phrasing: Phrasing

    def step(self, text: str) -> ProofStep:
        predicate, arguments = split(text)
        atom = Atom(predicate, tuple(map(value, arguments)))
        if not self.support[text]:
            phrase = self.phrasing.of_atom(text)
            row = self.rules.row_of(text)
            sentence = f"{phrase.sentence} ({row})" if row else phrase.sentence
            return ProofStep(atom, sentence, nodes=phrase.nodes)

        (instance,) = self.support[text]
        rule, variables, comparisons = self.traced.origins[instance.origin]
        terms = dict(zip(variables, instance.values, strict=True))
        phrase = self.phrasing.of_conclusion(text, rule.wording, terms)
        premises, absent = self._ungrouped([instance])
        return ProofStep(
            atom,
            phrase.sentence,
            rule=rule.name,
            location=rule.location,
            source=rule.source,
            premises=tuple(dict.fromkeys(premises)),
            absent=tuple(dict.fromkeys(self.phrasing.of_denied(a).sentence for a in absent)),
            nodes=phrase.nodes,
            comparisons=tuple(self.phrasing.of_comparison(text, terms) for text in comparisons),
            from_project=rule.file in self.rules.project,
        )

    def _ungrouped(self, instances: Sequence[Instance]) -> tuple[list[str], list[str]]:
        """The premises and absent atoms of `instances`, with each group replaced by its members."""
        premises: list[str] = []
        absent: list[str] = []
        for instance in instances:
            absent += instance.absent
            for premise in instance.premises:
                if is_group(premise):
                    inner_premises, inner_absent = self._ungrouped(self.support[premise])
                    premises += inner_premises
                    absent += inner_absent
                else:
                    premises.append(premise)
        return premises, absent

"""Which rules conclude a predicate, and which predicates it rests on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from hypotree.asp.parsing import Clause, Rule, atoms
from hypotree.asp.terms import signature
from hypotree.model.atoms import Signature


class Dependencies:
    """Worked out on demand, so that a rule that nobody asks about is never taken apart."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[Signature, list[Rule]] = defaultdict(list)
        for rule in rules:
            for head in rule.heads:
                self._rules[head].append(rule)
        self._reads: dict[Signature, set[Signature]] = {}

    def is_derived(self, predicate: Signature) -> bool:
        return predicate in self._rules

    def clauses_for(self, predicate: Signature) -> Sequence[tuple[Rule, Clause]]:
        return [
            (rule, clause)
            for rule in self._rules.get(predicate, ())
            for clause in rule.clauses
            if signature(clause.head) == predicate
        ]

    def rests_on(self, predicate: Signature, other: Signature) -> bool:
        """Whether `predicate` is `other`, or reads it through any number of rules."""
        reached = {predicate}
        pending = [predicate]
        while pending and other not in reached:
            new = self._read_by(pending.pop()) - reached
            reached |= new
            pending += new
        return other in reached

    def is_recursive(self, predicate: Signature) -> bool:
        return any(self.rests_on(read, predicate) for read in self._read_by(predicate))

    def _read_by(self, predicate: Signature) -> set[Signature]:
        if predicate not in self._reads:
            self._reads[predicate] = {
                signature(atom)
                for _, clause in self.clauses_for(predicate)
                for part in clause.body
                for atom in atoms(part)
            }
        return self._reads[predicate]

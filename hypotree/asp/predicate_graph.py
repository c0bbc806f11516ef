"""The graph of which predicates depend on which, through the rules that conclude them.

Proofs use it to find the rules for an atom. The checker uses it to find recursion through negation.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from clingo.ast import AggregateFunction, ComparisonOperator, Sign

from hypotree.asp.parsing import Aggregate, BodyPart, Clause, Conditional, Literal, Rule
from hypotree.asp.terms import signature
from hypotree.model.atoms import Signature

_AT_LEAST = {ComparisonOperator.GreaterThan, ComparisonOperator.GreaterEqual}
_AT_MOST = {ComparisonOperator.LessThan, ComparisonOperator.LessEqual}


class Dependency(NamedTuple):
    """An edge of the graph: `rule` concludes `head`, and its body reads `read`."""

    rule: Rule
    head: Signature
    read: Signature
    negation: str
    """If a new atom of `read` can stop the rule from firing, the words for how, such as `not`."""


DependencyPath = tuple[Dependency, ...]


class PredicateGraph:
    """Finds a predicate's edges when first asked, so a proof parses only the rules it needs."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        self._rules: dict[Signature, list[Rule]] = defaultdict(list)
        for rule in rules:
            for head in sorted(rule.heads):
                self._rules[head].append(rule)
        self._edges: dict[Signature, list[Dependency]] = {}

    def is_derived(self, predicate: Signature) -> bool:
        """Whether some rule concludes `predicate`."""
        return predicate in self._rules

    def clauses_for(self, predicate: Signature) -> Sequence[tuple[Rule, Clause]]:
        """The clauses that conclude `predicate`, each with the rule that it comes from."""
        return [
            (rule, clause)
            for rule in self._rules.get(predicate, ())
            for clause in rule.clauses
            if signature(clause.head) == predicate
        ]

    def dependencies_of(self, predicate: Signature) -> list[Dependency]:
        if predicate not in self._edges:
            found = (
                Dependency(rule, predicate, signature(literal.atom), negation)
                for rule, clause in self.clauses_for(predicate)
                for part in clause.body
                for literal, negation in _literals_with_negation(part)
                if literal.atom
            )
            self._edges[predicate] = list(dict.fromkeys(found))
        return self._edges[predicate]

    def all_dependencies(self) -> list[Dependency]:
        return [edge for head in self._rules for edge in self.dependencies_of(head)]

    def __contains__(self, edge: Dependency) -> bool:
        return edge in self.dependencies_of(edge.head)

    def remove(self, edge: Dependency) -> None:
        self.dependencies_of(edge.head).remove(edge)

    def depends_on(self, predicate: Signature, other: Signature) -> bool:
        """Whether `predicate` is `other`, or reads it through any number of rules."""
        reached = {predicate}
        pending = [predicate]
        while pending and other not in reached:
            new = {edge.read for edge in self.dependencies_of(pending.pop())} - reached
            reached |= new
            pending += new
        return other in reached

    def is_recursive(self, predicate: Signature) -> bool:
        edges = self.dependencies_of(predicate)
        return any(self.depends_on(edge.read, predicate) for edge in edges)

    def paths(
        self, first: Dependency, stop_at: Callable[[Signature], bool] = lambda _: False
    ) -> Iterator[DependencyPath]:
        """The paths that start with `first`, shortest first.

        Each predicate is reached at most twice: once with a negation on the way, and once without.
        """
        pending: deque[DependencyPath] = deque([(first,)])
        seen = set()
        while pending:
            path = pending.popleft()
            end = path[-1].read
            if (state := (end, has_negation(path))) not in seen:
                seen.add(state)
                yield path
                if not stop_at(end):
                    pending += ((*path, edge) for edge in self.dependencies_of(end))

    def negative_cycle(self, first: Dependency) -> DependencyPath | None:
        """The shortest cycle that starts with `first` and passes through a negation."""
        cycles = (path for path in self.paths(first) if path[-1].read == first.head)
        return next(filter(has_negation, cycles), None)


def has_negation(path: DependencyPath) -> bool:
    return any(edge.negation for edge in path)


def _literals_with_negation(part: BodyPart) -> Iterator[tuple[Literal, str]]:
    """Each literal in a part of a body, with its `Dependency.negation`."""
    match part:
        case Literal():
            literals = [(part, "")]
        case Conditional():
            literals = [(literal, "") for literal in part.consequence]
            literals += [(literal, "every") for literal in part.condition]
        case Aggregate():
            bound = "" if _is_monotone(part) else "a bound on"
            literals = [(literal, bound) for each in part.elements for literal in each.condition]
    return ((literal, how if literal.sign == Sign.NoSign else "not") for literal, how in literals)


def _is_monotone(aggregate: Aggregate) -> bool:
    """Whether an aggregate that holds goes on holding, however many elements are added."""
    if aggregate.function == AggregateFunction.Sum and not all(
        element.terms and element.terms[0].isdigit() for element in aggregate.elements
    ):
        return False  # A weight may be negative.
    lasting = _AT_MOST if aggregate.function == AggregateFunction.Min else _AT_LEAST
    return aggregate.sign == Sign.NoSign and all(g.comparison in lasting for g in aggregate.guards)

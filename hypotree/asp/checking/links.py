"""The graph of which predicate reads which, and whether more of one can mean less of the other."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from clingo.ast import AggregateFunction, ComparisonOperator, Sign

from hypotree.asp.checking.project import name_of
from hypotree.asp.parsing import Aggregate, BodyPart, Conditional, Literal, Rule
from hypotree.asp.terms import signature
from hypotree.model.atoms import Signature

_AT_LEAST = {ComparisonOperator.GreaterThan, ComparisonOperator.GreaterEqual}
_AT_MOST = {ComparisonOperator.LessThan, ComparisonOperator.LessEqual}


class Link(NamedTuple):
    rule: Rule
    head: Signature
    read: Signature
    negation: str
    """How the rule rests on the absence of `read`, in words. Empty if it does not."""


Path = tuple[Link, ...]


class Links:
    def __init__(self, rules: Iterable[Rule]) -> None:
        self._from: dict[Signature, dict[Link, None]] = defaultdict(dict)
        for rule in rules:
            for link in links_of(rule):
                self._from[link.head][link] = None

    def __iter__(self) -> Iterator[Link]:
        return iter([link for links in self._from.values() for link in links])

    def __contains__(self, link: Link) -> bool:
        return link in self._from[link.head]

    def remove(self, link: Link) -> None:
        del self._from[link.head][link]

    def paths(
        self, first: Link, stop_at: Callable[[Signature], bool] = lambda _: False
    ) -> Iterator[Path]:
        """The shortest to each predicate, and also the shortest with a negation on the way."""
        pending: deque[Path] = deque([(first,)])
        seen = set()
        while pending:
            path = pending.popleft()
            end = path[-1].read
            if (state := (end, is_negative(path))) not in seen:
                seen.add(state)
                yield path
                if not stop_at(end):
                    pending += ((*path, link) for link in self._from[end])

    def negative_cycle(self, first: Link) -> Path | None:
        cycles = (path for path in self.paths(first) if path[-1].read == first.head)
        return next(filter(is_negative, cycles), None)


def links_of(rule: Rule) -> Iterator[Link]:
    for clause in rule.clauses:
        for part in clause.body:
            for literal, negation in _literals(part):
                if literal.atom:
                    how = negation if literal.sign == Sign.NoSign else "not"
                    yield Link(rule, signature(clause.head), signature(literal.atom), how)


def is_negative(path: Path) -> bool:
    return any(link.negation for link in path)


def in_words(path: Path) -> str:
    """`prune -> not dead -> prune`"""
    steps = (f"{link.negation} {name_of(link.read)}".strip() for link in path)
    return " -> ".join([name_of(path[0].head), *steps])


def _literals(part: BodyPart) -> Iterator[tuple[Literal, str]]:
    match part:
        case Literal():
            yield part, ""
        case Conditional():
            yield from ((literal, "") for literal in part.consequence)
            yield from ((literal, "every") for literal in part.condition)
        case Aggregate():
            negation = "" if _is_monotone(part) else "a bound on"
            for element in part.elements:
                yield from ((literal, negation) for literal in element.condition)


def _is_monotone(aggregate: Aggregate) -> bool:
    """Whether it goes on holding, once it does, however many elements are added."""
    if aggregate.function == AggregateFunction.Sum and not all(
        element.terms and element.terms[0].isdigit() for element in aggregate.elements
    ):
        return False  # A weight may be negative.
    lasting = _AT_MOST if aggregate.function == AggregateFunction.Min else _AT_LEAST
    return aggregate.sign == Sign.NoSign and all(g.comparison in lasting for g in aggregate.guards)

"""An aggregate worked out one element at a time."""

import operator
from collections.abc import Callable, Sequence

from clingo import Infimum, Number, Supremum, Symbol, SymbolType, parse_term
from clingo.ast import AggregateFunction, ComparisonOperator

from hypotree.logic.clauses import Aggregate

COMPARE: dict[ComparisonOperator, Callable[[Symbol, Symbol], bool]] = {
    ComparisonOperator.Equal: operator.eq,
    ComparisonOperator.NotEqual: operator.ne,
    ComparisonOperator.LessThan: operator.lt,
    ComparisonOperator.LessEqual: operator.le,
    ComparisonOperator.GreaterThan: operator.gt,
    ComparisonOperator.GreaterEqual: operator.ge,
}
_WHEN_EMPTY = {AggregateFunction.Min: Supremum, AggregateFunction.Max: Infimum}


class Tally:
    """Says when the elements proved so far are enough to satisfy the aggregate.

    Some elements of a recursive aggregate may hold only because its rule fired, so a proof
    that waited for all of them would be circular.
    """

    def __init__(self, aggregate: Aggregate, limits: Sequence[str]) -> None:
        self._function = aggregate.function
        self._total = _WHEN_EMPTY.get(aggregate.function, Number(0))
        self._guards = [
            (COMPARE[guard.comparison], parse_term(limit))
            for guard, limit in zip(aggregate.guards, limits, strict=True)
        ]

    @property
    def is_enough(self) -> bool:
        return all(compare(self._total, limit) for compare, limit in self._guards)

    def add(self, terms: Sequence[str]) -> None:
        if self._function == AggregateFunction.Count:
            self._total = Number(self._total.number + 1)
        elif terms:
            self._add_weight(parse_term(terms[0]))

    def _add_weight(self, weight: Symbol) -> None:
        if self._function == AggregateFunction.Min:
            self._total = min(self._total, weight)
        elif self._function == AggregateFunction.Max:
            self._total = max(self._total, weight)
        elif weight.type == SymbolType.Number and (
            self._function == AggregateFunction.Sum or weight.number > 0
        ):
            self._total = Number(self._total.number + weight.number)

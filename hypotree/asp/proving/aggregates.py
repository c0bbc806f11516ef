"""Works out an aggregate's value and members, and how they compare with its bounds."""

import operator
from collections.abc import Callable, Sequence

from clingo import Infimum, Number, Supremum, Symbol, SymbolType, parse_term
from clingo.ast import AggregateFunction, ComparisonOperator, Sign

from hypotree.asp.lowering import without_calls
from hypotree.asp.model import SolvedModel
from hypotree.asp.numbers import without_key
from hypotree.asp.parsing import Aggregate, Element
from hypotree.asp.terms import value

_COMPARE: dict[ComparisonOperator, Callable[[Symbol, Symbol], bool]] = {
    ComparisonOperator.Equal: operator.eq,
    ComparisonOperator.NotEqual: operator.ne,
    ComparisonOperator.LessThan: operator.lt,
    ComparisonOperator.LessEqual: operator.le,
    ComparisonOperator.GreaterThan: operator.gt,
    ComparisonOperator.GreaterEqual: operator.ge,
}
_WHEN_EMPTY = {AggregateFunction.Min: Supremum, AggregateFunction.Max: Infimum}

_KEYWORDS = {
    AggregateFunction.Count: "count",
    AggregateFunction.Sum: "sum",
    AggregateFunction.SumPlus: "sum+",
    AggregateFunction.Min: "min",
    AggregateFunction.Max: "max",
}
_BOUNDS = {
    ComparisonOperator.Equal: "exactly",
    ComparisonOperator.NotEqual: "other than",
    ComparisonOperator.LessThan: "less than",
    ComparisonOperator.LessEqual: "at most",
    ComparisonOperator.GreaterThan: "more than",
    ComparisonOperator.GreaterEqual: "at least",
}


def function_name(aggregate: Aggregate) -> str:
    return _KEYWORDS[aggregate.function].removesuffix("+")


def evaluate(
    solution: SolvedModel, aggregate: Aggregate, given: Sequence[str]
) -> tuple[Symbol, list[Symbol | None]]:
    """An aggregate's value, and the limit in each guard: None if its arithmetic is undefined."""
    elements = "; ".join(map(_text, aggregate.elements))
    assignment = f"_Total = #{_KEYWORDS[aggregate.function]} {{ {elements} }}"

    def first(term: str, *body: str) -> Symbol | None:
        return min(
            (m.arguments[0] for m in solution.matches([term], [*given, *body])), default=None
        )

    total = first("_Total", assignment)
    assert total is not None
    return total, [first(guard.term) for guard in aggregate.guards]


def members(solution: SolvedModel, aggregate: Aggregate, given: Sequence[str]) -> list[str]:
    """The things that an aggregate is taken over, as text."""
    found = dict.fromkeys(
        row
        for element in aggregate.elements
        for row in solution.rows(element.terms, [*given, *(c.text for c in element.condition)])
    )
    # `2 { a(X) }` has no terms of its own, and is read with the literal's sign as the first.
    start = 0 if "#" in aggregate.text.partition("{")[0] else 1
    return [_member(solution, row[start:]) for row in found]


def needs_more(aggregate: Aggregate, total: Symbol, limits: Sequence[Symbol | None]) -> bool:
    """Whether further members could mend a failed aggregate."""
    if aggregate.sign == Sign.Negation:
        return False
    shrinks = aggregate.function == AggregateFunction.Min
    return any(
        total >= limit if shrinks else total <= limit
        for guard, limit in zip(aggregate.guards, limits, strict=True)
        if limit is not None and not _COMPARE[guard.comparison](total, limit)
    )


def requirement(
    solution: SolvedModel,
    aggregate: Aggregate,
    limits: Sequence[Symbol | None],
    given: Sequence[str],
) -> str:
    """An aggregate's bounds in words, such as `at least 2`."""

    def shown(term: str, limit: Symbol | None) -> str | int:
        if limit is not None:
            return plain(solution, str(without_key(limit)))
        fault = solution.fault_in([*given, f"_Limit = {term}"])
        return without_calls(term) + (f", but {fault}" if fault else "")

    bounds = " and ".join(
        f"{_BOUNDS[guard.comparison]} {shown(guard.term, limit)}"
        for guard, limit in zip(aggregate.guards, limits, strict=True)
    )
    return f"anything but {bounds}" if aggregate.sign == Sign.Negation else bounds


class RunningTotal:
    """Says when the elements proved so far are enough to satisfy the aggregate.

    Some elements of a recursive aggregate may hold only because its rule fired, so a proof
    that waited for all of them would be circular.
    """

    def __init__(self, aggregate: Aggregate, limits: Sequence[str]) -> None:
        self._function = aggregate.function
        self._total = _WHEN_EMPTY.get(aggregate.function, Number(0))
        self._guards = [
            (_COMPARE[guard.comparison], parse_term(limit))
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


def _text(element: Element) -> str:
    condition = ", ".join(literal.text for literal in element.condition)
    return f"{','.join(element.terms)} : {condition or '#true'}"


def _member(solution: SolvedModel, terms: Sequence[str]) -> str:
    shown = (str(plain(solution, str(without_key(parse_term(term))))) for term in terms)
    first, *others = [each or '""' for each in shown] or ["()"]
    return f"{first} ({', '.join(others)})" if others else first


def plain(solution: SolvedModel, term: str) -> str | int:
    return value(solution.functions.rounding.of_text(term))

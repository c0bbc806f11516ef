"""An aggregate's value and members in the model, and how they compare with its bounds."""

from collections.abc import Sequence

from clingo import Symbol
from clingo.ast import AggregateFunction, ComparisonOperator, Sign

from hypotree.logic.clauses import Aggregate, Element
from hypotree.logic.proving.tally import COMPARE
from hypotree.logic.solution import Solution
from hypotree.logic.term_text import value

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
    solution: Solution, aggregate: Aggregate, given: Sequence[str]
) -> tuple[Symbol, list[Symbol | None]]:
    """The total, and the limit in each guard: None where its arithmetic is undefined."""
    elements = "; ".join(map(_text, aggregate.elements))
    assignment = f"_Total = #{_KEYWORDS[aggregate.function]} {{ {elements} }}"

    def first(term: str, *body: str) -> Symbol | None:
        return min(
            (m.arguments[0] for m in solution.matches([term], [*given, *body])), default=None
        )

    total = first("_Total", assignment)
    assert total is not None
    return total, [first(guard.term) for guard in aggregate.guards]


def members(solution: Solution, aggregate: Aggregate, given: Sequence[str]) -> list[str]:
    found = dict.fromkeys(
        row
        for element in aggregate.elements
        for row in solution.rows(element.terms, [*given, *(c.text for c in element.condition)])
    )
    # `2 { a(X) }` has no terms of its own, and is read with the literal's sign as the first.
    start = 0 if "#" in aggregate.text.partition("{")[0] else 1
    return [_member(row[start:]) for row in found]


def needs_more(aggregate: Aggregate, total: Symbol, limits: Sequence[Symbol | None]) -> bool:
    """Whether further members could mend a failed aggregate."""
    if aggregate.sign == Sign.Negation:
        return False
    shrinks = aggregate.function == AggregateFunction.Min
    return any(
        total >= limit if shrinks else total <= limit
        for guard, limit in zip(aggregate.guards, limits, strict=True)
        if limit is not None and not COMPARE[guard.comparison](total, limit)
    )


def requirement(aggregate: Aggregate, limits: Sequence[Symbol | None]) -> str:
    bounds = " and ".join(
        f"{_BOUNDS[guard.comparison]} {guard.term if limit is None else limit}"
        for guard, limit in zip(aggregate.guards, limits, strict=True)
    )
    return f"anything but {bounds}" if aggregate.sign == Sign.Negation else bounds


def _text(element: Element) -> str:
    condition = ", ".join(literal.text for literal in element.condition)
    return f"{','.join(element.terms)} : {condition or '#true'}"


def _member(terms: Sequence[str]) -> str:
    first, *others = [str(value(term)) or '""' for term in terms] or ["()"]
    return f"{first} ({', '.join(others)})" if others else first

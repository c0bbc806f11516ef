"""Run clingo on a program that has exactly one model."""

from functools import lru_cache

import clingo

from hypotree.logic.term_text import split, value
from hypotree.model.atoms import Atom


def solve(program: str, facts: str) -> list[Atom]:
    """The shown atoms of the model."""
    control = clingo.Control(["--warn=none"])
    control.add(program)
    control.add(facts)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [_atom(symbol) for symbol in next(iter(models)).symbols(shown=True)]


# Most atoms recur. The bound is small, so that a long-lived process stays small.
@lru_cache(maxsize=1 << 13)
def _atom(symbol: clingo.Symbol) -> Atom:
    predicate, arguments = split(str(symbol))
    return Atom(predicate, tuple(map(value, arguments)))

"""Run clingo on a program that has exactly one model."""

from functools import lru_cache

import clingo

from hypotree.model.atoms import Atom


def solve(program: str, facts: str) -> list[Atom]:
    """The shown atoms of the model."""
    control = clingo.Control(["--warn=none"])
    control.add(program)
    control.add(facts)
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        return [_atom(symbol) for symbol in next(iter(models)).symbols(shown=True)]


# Taking a symbol apart costs five times as much as looking it up, and most recur.
@lru_cache(maxsize=1 << 15)
def _atom(symbol: clingo.Symbol) -> Atom:
    return Atom(symbol.name, tuple(map(_value, symbol.arguments)))


def _value(symbol: clingo.Symbol) -> str | int:
    kind = symbol.type
    if kind is clingo.SymbolType.String:
        return symbol.string
    return symbol.number if kind is clingo.SymbolType.Number else str(symbol)

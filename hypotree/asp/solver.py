"""Solves a program that has exactly one model, and lists the choices that constraints leave.

clingo takes longer to prepare a rule than to apply it to a small slice, so `applicable` first
leaves out the rules that cannot fire.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import clingo

from hypotree.asp.lexer import Token, TokenType, statements
from hypotree.asp.numbers import Functions, warnings_of
from hypotree.asp.terms import split, value
from hypotree.model.atoms import Atom


def solve(program: str, facts: str) -> list[Atom]:
    """The shown atoms of the model."""
    return solve_with_warnings(program, facts)[0]


def solve_with_warnings(program: str, facts: str) -> tuple[list[Atom], list[str]]:
    """Also says where the rules' arithmetic met something that has no value."""
    functions = Functions()
    control = clingo.Control(["--warn=none"])
    control.add(program)
    control.add(facts)
    control.ground([("base", [])], context=functions)
    with control.solve(yield_=True) as models:
        atoms = [_atom(symbol) for symbol in next(iter(models)).symbols(shown=True)]
    return atoms, warnings_of(functions)


def choices(
    options: Sequence[Sequence[int]], forbidden: Iterable[Iterable[tuple[int, int]]], most: int
) -> list[tuple[int, ...]]:
    """Up to `most` ways to take one of each list of options.

    None holds all of a forbidden set, whose members are (position of the list, option).
    """
    control = clingo.Control(["--warn=none", "--models=0"])
    with control.backend() as backend:
        atoms = [{option: backend.add_atom() for option in each} for each in options]
        for rivals in atoms:
            backend.add_rule(list(rivals.values()), choice=True)
            backend.add_rule([], [-atom for atom in rivals.values()])
            backend.add_weight_rule([], 2, [(atom, 1) for atom in rivals.values()])
        for members in forbidden:
            body = [atoms[position].get(option, 0) for position, option in members]
            if all(body):
                backend.add_rule([], body)
    with control.solve(yield_=True) as models:
        return [
            tuple(o for rivals in atoms for o, atom in rivals.items() if model.is_true(atom))
            for model in islice(models, most)
        ]


# Most atoms recur. The bound is small, so that a long-lived process stays small.
@lru_cache(maxsize=1 << 13)
def _atom(symbol: clingo.Symbol) -> Atom:
    predicate, arguments = split(str(symbol))
    return Atom(predicate, tuple(map(value, arguments)))


class _Statement(NamedTuple):
    text: str
    concludes: str
    needs: frozenset[str]
    """Predicates without which its body cannot hold."""


def applicable(program: str, facts: str) -> str:
    """A program with the same model as `program`, given `facts`."""
    _, needed = _parse(program)
    # A look-alike inside a string only keeps a rule that could have gone.
    return _given(program, frozenset(name for name in needed if f"{name}(" in facts))


@lru_cache(maxsize=256)
def _given(program: str, stated: frozenset[str]) -> str:
    parsed, _ = _parse(program)
    possible = set(stated)
    while fresh := {s.concludes for s in parsed if s.needs <= possible} - possible:
        possible |= fresh
    return "\n".join(statement.text for statement in parsed if statement.needs <= possible)


@lru_cache(maxsize=16)
def _parse(program: str) -> tuple[list[_Statement], frozenset[str]]:
    parsed = [
        _Statement(
            program[tokens[0].start : tokens[-1].end],
            tokens[0].text,
            frozenset(_required(tokens)),
        )
        for tokens in statements(program)
        if tokens[0].text not in ("#defined", "#program")
    ]
    return parsed, frozenset(name for statement in parsed for name in statement.needs)


def _required(tokens: Sequence[Token]) -> Iterator[str]:
    """The predicates of the body's plain atoms: not negated, compared, counted or conditional."""
    outline = _outside_brackets(tokens)
    neck = ":" if outline[0] == "#show" else ":-"
    body = outline[outline.index(neck) + 1 : -1] if neck in outline else []
    for group in " ".join(body).split(";"):
        # A condition runs to the end of its group.
        literals = group.split(" : ")[0].split(",")
        for literal in literals[:-1] if " : " in group else literals:
            name, *rest = literal.split() or [""]
            if rest == ["(", ")"] and name.lstrip("_")[:1].islower() and name != "not":
                yield name


def _outside_brackets(tokens: Sequence[Token]) -> list[str]:
    outline, depth = [], 0
    for token in tokens:
        depth -= token.text in (")", "}")
        if not depth:
            outline.append('""' if token.type is TokenType.STRING else token.text)
        depth += token.text in ("(", "{")
    return outline

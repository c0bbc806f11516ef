"""Warns when a rule misses a table's row only because a number is spelt in another way.

One variable in two atoms matches as typed, as the versions 3.1 and 3.10 must stay apart. Whether
1.5 was meant to find 1.50 is for the author to say, so these extra rules conclude nothing.
"""

from collections.abc import Iterator, Sequence
from itertools import count, permutations

from clingo.ast import Sign

from hypotree.asp.parsing import Clause, Rule, literals_in
from hypotree.asp.terms import ANONYMOUS, quote, signature, split, variables
from hypotree.model.atoms import Signature
from hypotree.model.predicates import PUBLIC

_HOLE = "\0"
# Every text that starts with a sign, a point or a digit.
_NUMERAL = '"+" <= Cell, Cell < ":"'


def join_checks(rules: Sequence[Rule], tables: frozenset[Signature]) -> str:
    """The extra rules for a project's lowered `rules`."""
    tabled, numbers, checks = _with_helpers(tables, rules), count(), []
    for rule in rules:
        joins = (join for clause in rule.clauses for join in _joins(clause, tabled))
        for source, target, lookup in dict.fromkeys(joins):
            number, place = next(numbers), quote(rule.location)
            sought, listed = f"_sought{number}", target.replace(_HOLE, "Cell")
            head = f"_missed(Key,Cell,{place}) :- {sought}(Key,Number)"
            checks += [
                f"{sought}(Key,@respelt(Key)) :- {source}, not {target.replace(_HOLE, lookup)}.",
                f"_spelt{number}(@respelt(Cell),Cell) :- {sought}(_,_), {listed}, {_NUMERAL}.",
                f"{head}, _spelt{number}(Number,Cell).",
                f"{head}, Cell = Number, {listed}.",
            ]
    if checks:
        checks.append("_warned :- _missed(Key,Cell,Place), @missed(Key,Cell,Place) = 1.")
    return "".join(f"\n{check}" for check in checks)


def _with_helpers(tables: frozenset[Signature], rules: Sequence[Rule]) -> set[Signature]:
    found = set(tables)
    while True:
        readers = (rule for rule in rules if not found.isdisjoint(rule.predicates_read))
        if not (more := {head for rule in readers for head in rule.heads} - PUBLIC.keys() - found):
            return found
        found |= more


def _joins(clause: Clause, tabled: set[Signature]) -> Iterator[tuple[str, str, str]]:
    """An atom that gives `Key`, one from a table with a hole for it, and what goes in the hole."""
    literals = [literal for part in clause.body for literal in literals_in(part)]
    compared = {_equated(literal.text): literal.text for literal in literals if not literal.atom}
    places = [
        (literal, at, _bare(term), term)
        for literal in literals
        if literal.atom
        for at, term in enumerate(split(literal.atom)[1])
        if variables(term) == [_bare(term)]
    ]
    for (source, here, key, _), (target, there, cell, term) in permutations(places, 2):
        source_atom, target_atom = str(source.atom), str(target.atom)
        comparison = compared.get(frozenset({key, cell}))
        is_join = source is not target and (key == cell or comparison)
        if is_join and source.sign == Sign.NoSign and signature(target_atom) in tabled:
            lookup = "@cell(Key)" if f"@cell({key})" in (comparison or term) else "Key"
            yield _only(source_atom, here, "Key"), _only(target_atom, there, _HOLE), lookup


def _equated(comparison: str) -> frozenset[str]:
    """The two sides of `A = B` or `A != B`."""
    words = comparison.removeprefix("not ").split(" ")
    is_equation = len(words) == 3 and words[1] in ("=", "!=")
    return frozenset(map(_bare, words[::2]) if is_equation else ())


def _bare(term: str) -> str:
    return split(term)[1][0] if term.startswith("@cell(") else term


def _only(atom: str, position: int, term: str) -> str:
    """`atom` with `term` at one position, and `_` for each other argument that has a variable."""
    name, arguments = split(atom)
    kept = [ANONYMOUS if variables(each) else each for each in arguments]
    kept[position] = term
    return f"{name}({','.join(kept)})"

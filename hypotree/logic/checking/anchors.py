"""Which arguments of each predicate tie its atoms to one component of the graph.

`tag(N, T)` is anchored by N, and `answer(N, Q)` by both. A helper inherits the anchors that
all of its rules pass on to it. A table such as `limit("latency", 200)` needs none, as it is
the same in every solve.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from clingo.ast import Sign

from hypotree.logic.checking.project import atoms_read
from hypotree.logic.clauses import Clause, Literal
from hypotree.logic.term_text import ANONYMOUS, Signature, replace_word, signature, split
from hypotree.logic.vocabulary import PUBLIC, Kind

_GOAL = Signature("goal", 1)
_ANCHORING = (Kind.NODE, Kind.HYPOTHESIS, Kind.QUESTION, Kind.READING)


class Anchor(NamedTuple):
    """The kind matters: a node and a question may have the same name, and be far apart."""

    term: str
    kind: Kind


Shape = frozenset[tuple[int, Kind]]
"""The positions at which every atom of a predicate has an anchor, with their kinds."""


class Anchors:
    def __init__(self, clauses: Sequence[Clause], inputs: Mapping[Signature, Sequence[Kind]]):
        """`inputs` are those, beside the public ones, that are stated from the log."""
        given = {**inputs, **{key: predicate.kinds for key, predicate in PUBLIC.items()}}
        self._shapes = {predicate: _shape(kinds) for predicate, kinds in given.items()}
        self._atom_numbers: dict[str, int] = {}
        derived = [clause for clause in clauses if signature(clause.head) not in given]
        self._admit_all_but_tables(derived)
        self._narrow([clause for clause in derived if not self.is_table(clause.head)])

    def is_table(self, atom: str) -> bool:
        return signature(atom) not in self._shapes

    def of_atom(self, atom: str) -> set[Anchor]:
        # Each `_` is a variable of its own, which no other atom can share.
        numbers = count()
        own = self._atom_numbers.setdefault(atom, len(self._atom_numbers))
        named = replace_word(atom, ANONYMOUS, lambda: f"_Any{own}_{next(numbers)}")
        arguments = split(named)[1]
        return {Anchor(arguments[at], kind) for at, kind in self._shapes.get(signature(atom), ())}

    def established_by(self, literals: Iterable[Literal]) -> set[Anchor]:
        """What must be an anchor for all of `literals` to hold."""
        anchors = set()
        for literal in literals:
            if literal.atom and literal.sign == Sign.NoSign:
                anchors |= self.of_atom(literal.atom)
            elif (
                literal.atom and literal.sign == Sign.Negation and signature(literal.atom) == _GOAL
            ):
                anchors.add(Anchor(split(literal.atom)[1][0], Kind.HYPOTHESIS))
        return anchors

    def _admit_all_but_tables(self, clauses: Sequence[Clause]) -> None:
        """Each starts with every anchor it could have, so that recursion does not lose any."""
        while admitted := {
            signature(clause.head)
            for clause in clauses
            if self.is_table(clause.head) and not all(map(self.is_table, atoms_read(clause)))
        }:
            for head in admitted:
                positions = range(head.arity)
                self._shapes[head] = frozenset((at, k) for at in positions for k in _ANCHORING)

    def _narrow(self, clauses: Sequence[Clause]) -> None:
        before = None
        while before != self._shapes:
            before = dict(self._shapes)
            for clause in clauses:
                head, arguments = signature(clause.head), split(clause.head)[1]
                anchors = self.established_by(plain_literals(clause))
                self._shapes[head] = frozenset(
                    (at, kind)
                    for at, kind in self._shapes[head]
                    if (arguments[at], kind) in anchors
                )


def plain_literals(clause: Clause) -> list[Literal]:
    return [part for part in clause.body if isinstance(part, Literal)]


def _shape(kinds: Sequence[Kind]) -> Shape:
    anchoring = {(at, kind) for at, kind in enumerate(kinds) if kind in _ANCHORING}
    return frozenset(anchoring | {(at, Kind.NODE) for at, k in anchoring if k is Kind.HYPOTHESIS})

"""Whether every instance of a rule lies within one component of the graph.

It does if the atoms that must hold are chained together by shared anchors, and all else that
the rule reads or concludes has an anchor on that chain.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clingo.ast import Sign

from hypotree.logic.checking.anchors import Anchor, Anchors, plain_literals
from hypotree.logic.checking.project import atoms_read
from hypotree.logic.clauses import Aggregate, Clause, Conditional, Literal
from hypotree.logic.term_text import signature, split, variables
from hypotree.logic.vocabulary import EDGES, Kind
from hypotree.model.rule_problems import Reach

_LINK_THEM = "To avoid it, link all of the rule's nodes by edges or by a shared question."


class Cause(NamedTuple):
    """Why a rule needs more than a component."""

    reach: Reach
    reason: str
    remedy: str = ""


class _Scope(NamedTuple):
    """A rule's body, or a part of it with variables of its own."""

    conditions: Sequence[Literal]
    consequences: Sequence[Literal] = ()


def causes_in(clause: Clause, anchors: Anchors) -> Iterator[Cause]:
    if anchors.is_table(clause.head):
        return
    for atom in (clause.head, *atoms_read(clause)):
        for term, kind in sorted(anchors.of_atom(atom), key=str):
            if kind is Kind.NODE and not variables(term):
                yield Cause(Reach.WORKSPACE, f"it names the node {term}")

    body = plain_literals(clause)
    chain = _chain(body, set(), anchors)
    known = anchors.established_by(body)
    yield from _loose_ends(_Scope(body), chain, known, anchors)
    for scope in _inner_scopes(clause):
        # An inner scope may extend the body's chain, but never start one.
        extended = _chain(scope.conditions, chain, anchors) if chain else chain
        known_inside = known | anchors.established_by(scope.conditions)
        yield from _loose_ends(scope, extended, known_inside, anchors)

    concluded = _places(anchors.of_atom(clause.head))
    if not concluded or not concluded <= chain:
        reason = f"`{clause.head}` is not tied to a node that its conditions are about"
        yield Cause(Reach.WORKSPACE, reason, "To avoid it, keep that node as an argument.")


def _inner_scopes(clause: Clause) -> Iterator[_Scope]:
    for part in clause.body:
        if isinstance(part, Conditional):
            yield _Scope(part.condition, part.consequence)
        elif isinstance(part, Aggregate):
            yield from (_Scope(element.condition) for element in part.elements)


def _chain(conditions: Sequence[Literal], start: set[Anchor], anchors: Anchors) -> set[Anchor]:
    """The anchors that the conditions join to `start`, or with none, to their own first."""
    atoms = (c.atom for c in conditions if c.atom and c.sign == Sign.NoSign)
    groups = [group for atom in atoms if (group := _places(anchors.of_atom(atom)))]
    chain = set(start or (groups[0] if groups else ()))
    while joined := [group for group in groups if group & chain and not group <= chain]:
        chain.update(*joined)
    return chain


def _loose_ends(
    scope: _Scope, chain: set[Anchor], known: set[Anchor], anchors: Anchors
) -> Iterator[Cause]:
    for literal in (*scope.conditions, *scope.consequences):
        if not literal.atom or anchors.is_table(literal.atom):
            continue
        if chain.isdisjoint(anchors.of_atom(literal.atom)):
            reason = f"`{literal.text}` may be about any part of the graph"
            yield Cause(Reach.WORKSPACE, reason, _LINK_THEM)
        if signature(literal.atom) in EDGES:
            child = split(literal.atom)[1][0]
            if Anchor(child, Kind.HYPOTHESIS) not in known:
                remedy = "If goals are not meant, name the child and add: not goal(Child)."
                yield Cause(
                    Reach.THROUGH_GOALS, f"the child in `{literal.atom}` may be a goal", remedy
                )


def _places(anchors: set[Anchor]) -> set[Anchor]:
    """That a term is no goal does not say where it is."""
    return {anchor for anchor in anchors if anchor.kind is not Kind.HYPOTHESIS}

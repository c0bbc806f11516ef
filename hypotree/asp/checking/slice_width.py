"""Works out how much of the workspace must be solved together for a set of rules.

Solving one connected component of the graph at a time is fast. It is right only if no rule joins
atoms from different components. To tell, we follow *anchors*: the arguments that place an atom in
a component, such as a node, a question or a result. In `a(N) :- depends(N, P), dead(P)` all the
atoms are joined by shared anchors, so they lie in one component. In `a(N) :- node(N), dead(P)` they
are not, so the whole workspace is needed. A goal does not join its parents into one component, so
an edge whose child may be a goal needs a width in between. When in doubt, the wider one is chosen.

A *table* is a predicate that does not depend on the log, such as `limit(200)`. It is the same in
every component, and needs no anchor.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from clingo.ast import Sign

from hypotree.asp.checking.project import CheckedRules, Complaint, name_of
from hypotree.asp.parsing import Aggregate, Clause, Conditional, Literal, Rule, parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import name_anonymous, signature, split, variables
from hypotree.model.atoms import Signature
from hypotree.model.predicates import EDGES, HOOKS, PUBLIC, Kind
from hypotree.model.rule_problems import RuleProblem, SliceWidth

_GOAL = Signature("goal", 1)
_ANCHORING = (Kind.NODE, Kind.HYPOTHESIS, Kind.QUESTION, Kind.READING)

_LINK_THEM = "To avoid it, link all of the rule's nodes by edges or by a shared question."

_COST = {
    SliceWidth.THROUGH_GOALS: "goals to be solved together with all the work that feeds them",
    SliceWidth.WORKSPACE: "the whole workspace to be solved on every change",
}
_KIND_OF_PARAMETER = dict.fromkeys(("Node", "Goal", "Check", "Clue", "Other"), Kind.NODE) | {
    "Question": Kind.QUESTION
}
_ADVICE = "That is correct, but slower in a large workspace."


class Widening(NamedTuple):
    """A need for more than one component, and the note that tells the rule's author why."""

    width: SliceWidth
    note: RuleProblem


def widenings(project: CheckedRules) -> Iterator[Widening]:
    """Finds each rule that needs more than one component. The rules must have no errors."""
    # The built-in rules are known to slice, and need a look only when a project builds on them.
    if project.dropped_rules or any(_internals(project, rule) for rule in project.own_rules):
        rules, inputs = project.all_rules, _internal_inputs(project)
    else:
        rules, inputs = project.own_rules, {}
    anchors = AnchorFinder([clause for rule in rules for clause in rule.clauses], inputs)

    for rule in rules:
        if causes := _causes_in_rule(project, rule, anchors):
            width, reason, remedy = max(causes, key=lambda cause: cause.width)
            message = f"This rule forces {_COST[width]}, as {reason}."
            complaint = Complaint(message, f"{_ADVICE} {remedy}".strip())
            yield Widening(width, project.problem(rule, complaint))

    # The stand-ins for a goal's parents are right only for the built-in rules as they are.
    for file in dict.fromkeys(rule.file for rule in project.dropped_rules):
        message = f"Changing or removing a built-in rule forces {_COST[SliceWidth.THROUGH_GOALS]}."
        note = project.source(file).problem(1, Complaint(message, _ADVICE))
        yield Widening(SliceWidth.THROUGH_GOALS, note)


class Anchor(NamedTuple):
    """An argument that places an atom in a component.

    Its kind matters: a node and a question may have the same name, and be far apart.
    """

    term: str
    kind: Kind


_AnchorPositions = frozenset[tuple[int, Kind]]
"""The positions at which every atom of a predicate has an anchor, with their kinds."""


class AnchorFinder:
    """Knows which arguments of each predicate are anchors, those of helpers included."""

    def __init__(self, clauses: Sequence[Clause], inputs: Mapping[Signature, Sequence[Kind]]):
        """`inputs` gives the kinds of arguments of the internal predicates that the log states."""
        given = {**inputs, **{key: predicate.kinds for key, predicate in PUBLIC.items()}}
        self._positions = {
            predicate: _anchor_positions(kinds) for predicate, kinds in given.items()
        }
        self._atom_numbers: dict[str, int] = {}
        derived = [clause for clause in clauses if signature(clause.head) not in given]
        self._assume_every_anchor(derived)
        self._drop_unsupported_anchors(
            [clause for clause in derived if not self.is_table(clause.head)]
        )

    def is_table(self, atom: str) -> bool:
        return signature(atom) not in self._positions

    def of_atom(self, atom: str) -> set[Anchor]:
        # Each `_` is a variable of its own, which no other atom can share.
        number = self._atom_numbers.setdefault(atom, len(self._atom_numbers))
        arguments = split(name_anonymous(atom, number))[1]
        return {
            Anchor(arguments[at], kind) for at, kind in self._positions.get(signature(atom), ())
        }

    def established_by(self, literals: Iterable[Literal]) -> set[Anchor]:
        """The terms that must be anchors if all of `literals` hold."""
        anchors = set()
        for literal in literals:
            if literal.atom and literal.sign == Sign.NoSign:
                anchors |= self.of_atom(literal.atom)
            elif (
                literal.atom and literal.sign == Sign.Negation and signature(literal.atom) == _GOAL
            ):
                anchors.add(Anchor(split(literal.atom)[1][0], Kind.HYPOTHESIS))
        return anchors

    def _assume_every_anchor(self, clauses: Sequence[Clause]) -> None:
        """Starts each helper that is no table with every anchor, so that recursion loses none."""
        while admitted := {
            signature(clause.head)
            for clause in clauses
            if self.is_table(clause.head) and not all(map(self.is_table, clause.atoms_read))
        }:
            for head in admitted:
                positions = range(head.arity)
                self._positions[head] = frozenset((at, k) for at in positions for k in _ANCHORING)

    def _drop_unsupported_anchors(self, clauses: Sequence[Clause]) -> None:
        """Keeps only the anchors that every clause for a helper takes from its body."""
        before = None
        while before != self._positions:
            before = dict(self._positions)
            for clause in clauses:
                head, arguments = signature(clause.head), split(clause.head)[1]
                anchors = self.established_by(_plain_literals(clause))
                self._positions[head] = frozenset(
                    (at, kind)
                    for at, kind in self._positions[head]
                    if (arguments[at], kind) in anchors
                )


class _WideningCause(NamedTuple):
    """Why a rule needs more than a component."""

    width: SliceWidth
    reason: str
    remedy: str = ""


class _Conditions(NamedTuple):
    """A rule's body, or a part of it with variables of its own."""

    conditions: Sequence[Literal]
    consequences: Sequence[Literal] = ()


def _causes_in_rule(
    project: CheckedRules, rule: Rule, anchors: AnchorFinder
) -> list[_WideningCause]:
    causes = [cause for clause in rule.clauses for cause in _causes_in_clause(clause, anchors)]
    if not project.owns(rule):
        return [cause for cause in causes if cause.width is SliceWidth.WORKSPACE]
    return causes + [
        _WideningCause(SliceWidth.THROUGH_GOALS, f"it uses the internal `{name_of(predicate)}`")
        for predicate in _internals(project, rule)
    ]


def _internals(project: CheckedRules, rule: Rule) -> list[Signature]:
    """The internal predicates that `rule` reads, and its heads that are no hook or helper."""
    read = [p for p in rule.predicates_read if p not in PUBLIC and p in project.internal]
    return read + sorted(rule.heads - HOOKS - project.helpers)


def _internal_inputs(project: CheckedRules) -> dict[Signature, list[Kind]]:
    """The kinds of each internal input's arguments, from their names in its `%=` comment."""
    builtin = parse_rules(RuleSet(project.rules.builtin))
    derived = {head for rule in builtin.rules for head in rule.heads}
    inputs = {}
    for predicate in project.internal - derived:
        meaning = builtin.meanings.get(predicate)
        parameters = meaning.parameters if meaning else ()
        inputs[predicate] = [_KIND_OF_PARAMETER.get(name, Kind.ANYTHING) for name in parameters]
    return inputs


def _causes_in_clause(clause: Clause, anchors: AnchorFinder) -> Iterator[_WideningCause]:
    if anchors.is_table(clause.head):
        return
    for atom in (clause.head, *clause.atoms_read):
        for term, kind in sorted(anchors.of_atom(atom), key=str):
            if kind is Kind.NODE and not variables(term):
                yield _WideningCause(SliceWidth.WORKSPACE, f"it names the node {term}")

    body = _plain_literals(clause)
    joined = _joined_anchors(body, set(), anchors)
    known = anchors.established_by(body)
    yield from _unjoined_atoms(_Conditions(body), joined, known, anchors)
    for scope in _inner_scopes(clause):
        # An inner scope may join more anchors to the body's, but cannot start afresh.
        extended = _joined_anchors(scope.conditions, joined, anchors) if joined else joined
        known_inside = known | anchors.established_by(scope.conditions)
        yield from _unjoined_atoms(scope, extended, known_inside, anchors)

    concluded = _locating(anchors.of_atom(clause.head))
    if not concluded or not concluded <= joined:
        reason = f"`{clause.head}` is not tied to a node that its conditions are about"
        yield _WideningCause(
            SliceWidth.WORKSPACE, reason, "To avoid it, keep that node as an argument."
        )


def _inner_scopes(clause: Clause) -> Iterator[_Conditions]:
    for part in clause.body:
        if isinstance(part, Conditional):
            yield _Conditions(part.condition, part.consequence)
        elif isinstance(part, Aggregate):
            yield from (_Conditions(element.condition) for element in part.elements)


def _joined_anchors(
    conditions: Sequence[Literal], start: set[Anchor], anchors: AnchorFinder
) -> set[Anchor]:
    """The anchors that `conditions` join to `start`. With no start, to their own first atom."""
    atoms = (c.atom for c in conditions if c.atom and c.sign == Sign.NoSign)
    groups = [group for atom in atoms if (group := _locating(anchors.of_atom(atom)))]
    joined = set(start or (groups[0] if groups else ()))
    while touching := [group for group in groups if group & joined and not group <= joined]:
        joined.update(*touching)
    return joined


def _unjoined_atoms(
    scope: _Conditions, joined: set[Anchor], known: set[Anchor], anchors: AnchorFinder
) -> Iterator[_WideningCause]:
    for literal in (*scope.conditions, *scope.consequences):
        if not literal.atom or anchors.is_table(literal.atom):
            continue
        if joined.isdisjoint(anchors.of_atom(literal.atom)):
            reason = f"`{literal.text}` may be about any part of the graph"
            yield _WideningCause(SliceWidth.WORKSPACE, reason, _LINK_THEM)
        if signature(literal.atom) in EDGES:
            child = split(literal.atom)[1][0]
            if Anchor(child, Kind.HYPOTHESIS) not in known:
                remedy = "If goals are not meant, name the child and add: not goal(Child)."
                yield _WideningCause(
                    SliceWidth.THROUGH_GOALS, f"the child in `{literal.atom}` may be a goal", remedy
                )


def _locating(anchors: set[Anchor]) -> set[Anchor]:
    """Drops the HYPOTHESIS anchors, which say that a node is no goal but not where it is."""
    return {anchor for anchor in anchors if anchor.kind is not Kind.HYPOTHESIS}


def _plain_literals(clause: Clause) -> list[Literal]:
    return [part for part in clause.body if isinstance(part, Literal)]


def _anchor_positions(kinds: Sequence[Kind]) -> _AnchorPositions:
    anchoring = {(at, kind) for at, kind in enumerate(kinds) if kind in _ANCHORING}
    return frozenset(anchoring | {(at, Kind.NODE) for at, k in anchoring if k is Kind.HYPOTHESIS})

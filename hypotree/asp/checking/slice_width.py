"""Works out how much of the workspace must be solved together for a set of rules.

A rule that looks only within one component of the graph lets each component be solved alone.
In doubt, the answer is the wider one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from clingo.ast import Sign

from hypotree.asp.checking.project import (
    CheckedRules,
    Complaint,
    atoms_read,
    name_of,
    predicates_read,
)
from hypotree.asp.parsing import Aggregate, Clause, Conditional, Literal, Rule, parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import ANONYMOUS, replace_word, signature, split, variables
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
_KINDS = {"Node": Kind.NODE, "Goal": Kind.NODE, "Question": Kind.QUESTION}
_ADVICE = "That is correct, but slower in a large workspace."


class ComponentKey(NamedTuple):
    """The kind matters: a node and a question may have the same name, and be far apart."""

    term: str
    kind: Kind


Shape = frozenset[tuple[int, Kind]]
"""The positions at which every atom of a predicate has an anchor, with their kinds."""


class ComponentKeys:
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

    def of_atom(self, atom: str) -> set[ComponentKey]:
        # Each `_` is a variable of its own, which no other atom can share.
        numbers = count()
        own = self._atom_numbers.setdefault(atom, len(self._atom_numbers))
        named = replace_word(atom, ANONYMOUS, lambda: f"_Any{own}_{next(numbers)}")
        arguments = split(named)[1]
        return {
            ComponentKey(arguments[at], kind) for at, kind in self._shapes.get(signature(atom), ())
        }

    def established_by(self, literals: Iterable[Literal]) -> set[ComponentKey]:
        """What must be an anchor for all of `literals` to hold."""
        anchors = set()
        for literal in literals:
            if literal.atom and literal.sign == Sign.NoSign:
                anchors |= self.of_atom(literal.atom)
            elif (
                literal.atom and literal.sign == Sign.Negation and signature(literal.atom) == _GOAL
            ):
                anchors.add(ComponentKey(split(literal.atom)[1][0], Kind.HYPOTHESIS))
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


class WideningCause(NamedTuple):
    """Why a rule needs more than a component."""

    reach: SliceWidth
    reason: str
    remedy: str = ""


class _Scope(NamedTuple):
    """A rule's body, or a part of it with variables of its own."""

    conditions: Sequence[Literal]
    consequences: Sequence[Literal] = ()


def causes_in(clause: Clause, anchors: ComponentKeys) -> Iterator[WideningCause]:
    if anchors.is_table(clause.head):
        return
    for atom in (clause.head, *atoms_read(clause)):
        for term, kind in sorted(anchors.of_atom(atom), key=str):
            if kind is Kind.NODE and not variables(term):
                yield WideningCause(SliceWidth.WORKSPACE, f"it names the node {term}")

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
        yield WideningCause(
            SliceWidth.WORKSPACE, reason, "To avoid it, keep that node as an argument."
        )


def _inner_scopes(clause: Clause) -> Iterator[_Scope]:
    for part in clause.body:
        if isinstance(part, Conditional):
            yield _Scope(part.condition, part.consequence)
        elif isinstance(part, Aggregate):
            yield from (_Scope(element.condition) for element in part.elements)


def _chain(
    conditions: Sequence[Literal], start: set[ComponentKey], anchors: ComponentKeys
) -> set[ComponentKey]:
    """The anchors that the conditions join to `start`, or with none, to their own first."""
    atoms = (c.atom for c in conditions if c.atom and c.sign == Sign.NoSign)
    groups = [group for atom in atoms if (group := _places(anchors.of_atom(atom)))]
    chain = set(start or (groups[0] if groups else ()))
    while joined := [group for group in groups if group & chain and not group <= chain]:
        chain.update(*joined)
    return chain


def _loose_ends(
    scope: _Scope, chain: set[ComponentKey], known: set[ComponentKey], anchors: ComponentKeys
) -> Iterator[WideningCause]:
    for literal in (*scope.conditions, *scope.consequences):
        if not literal.atom or anchors.is_table(literal.atom):
            continue
        if chain.isdisjoint(anchors.of_atom(literal.atom)):
            reason = f"`{literal.text}` may be about any part of the graph"
            yield WideningCause(SliceWidth.WORKSPACE, reason, _LINK_THEM)
        if signature(literal.atom) in EDGES:
            child = split(literal.atom)[1][0]
            if ComponentKey(child, Kind.HYPOTHESIS) not in known:
                remedy = "If goals are not meant, name the child and add: not goal(Child)."
                yield WideningCause(
                    SliceWidth.THROUGH_GOALS, f"the child in `{literal.atom}` may be a goal", remedy
                )


def _places(anchors: set[ComponentKey]) -> set[ComponentKey]:
    """That a term is no goal does not say where it is."""
    return {anchor for anchor in anchors if anchor.kind is not Kind.HYPOTHESIS}


class Widening(NamedTuple):
    reach: SliceWidth
    note: RuleProblem


def widenings(project: CheckedRules) -> Iterator[Widening]:
    """One for each rule that needs more than a component. The rules must have no errors."""
    # The built-in rules are known to slice, and need a look only when a project builds on them.
    if project.dropped_rules or any(_internals(project, rule) for rule in project.own_rules):
        rules, inputs = project.all_rules, _internal_inputs(project)
    else:
        rules, inputs = project.own_rules, {}
    anchors = ComponentKeys([clause for rule in rules for clause in rule.clauses], inputs)

    for rule in rules:
        if causes := _causes(project, rule, anchors):
            reach, reason, remedy = max(causes, key=lambda cause: cause.reach)
            message = f"This rule forces {_COST[reach]}, as {reason}."
            complaint = Complaint(message, f"{_ADVICE} {remedy}".strip())
            yield Widening(reach, project.problem(rule, complaint))

    # The stand-ins for a goal's parents are right only for the built-in rules as they are.
    for file in dict.fromkeys(rule.file for rule in project.dropped_rules):
        message = f"Changing or removing a built-in rule forces {_COST[SliceWidth.THROUGH_GOALS]}."
        note = project.source(file).problem(1, Complaint(message, _ADVICE))
        yield Widening(SliceWidth.THROUGH_GOALS, note)


def _causes(project: CheckedRules, rule: Rule, anchors: ComponentKeys) -> list[WideningCause]:
    causes = [cause for clause in rule.clauses for cause in causes_in(clause, anchors)]
    if not project.owns(rule):
        return [cause for cause in causes if cause.reach is SliceWidth.WORKSPACE]
    return causes + [
        WideningCause(SliceWidth.THROUGH_GOALS, f"it uses the internal `{name_of(predicate)}`")
        for predicate in _internals(project, rule)
    ]


def _internals(project: CheckedRules, rule: Rule) -> list[Signature]:
    """The built-in rules' own predicates, and the public ones that only they may conclude."""
    read = [p for p in predicates_read(rule) if p not in PUBLIC and p in project.internal]
    return read + sorted(rule.heads - HOOKS - project.helpers)


def _internal_inputs(project: CheckedRules) -> dict[Signature, list[Kind]]:
    """Each is anchored by the arguments that its `%=` meaning calls nodes, goals or questions."""
    builtin = parse_rules(RuleSet(project.rules.builtin))
    derived = {head for rule in builtin.rules for head in rule.heads}
    inputs = {}
    for predicate in project.internal - derived:
        meaning = builtin.meanings.get(predicate)
        parameters = meaning.parameters if meaning else ()
        inputs[predicate] = [_KINDS.get(name, Kind.ANYTHING) for name in parameters]
    return inputs

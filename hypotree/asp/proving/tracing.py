"""Rewrites rules into a program that reports their instances, working back from a goal.

Grounded on top of the model, `dead(N) :- depends(N, P), dead(P)` becomes, in short:

    fired(N, P) :- need(dead(N)), depends(N, P), dead(P).
    need(dead(P)) :- fired(N, P).
    #show instance(dead(N), depends(N, P), dead(P)) : fired(N, P).

A conditional literal, an aggregate or an atom with `_` stands for many atoms. It becomes a
*group*: a made-up premise, whose instances are its members. Rule instances that differ
only elsewhere share the group, so a trace is never much larger than the ground program.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from clingo.ast import Sign

from hypotree.asp.lowering import comparisons_of
from hypotree.asp.parsing import (
    Aggregate,
    BodyPart,
    Clause,
    Conditional,
    Literal,
    Rule,
    atoms,
    global_variables,
)
from hypotree.asp.predicate_graph import PredicateGraph
from hypotree.asp.terms import ANONYMOUS, name_anonymous, replace_word, signature, variables
from hypotree.asp.wording import placeholders
from hypotree.model.atoms import Signature

_INSTANCE = "_proof_instance("
# Inside a printed string every quote is escaped, so no id can contain this.
_SEPARATOR = ',_proof(""),'
_GROUP = "_proof_group"
_ANYTHING = "_proof_anything"


class Instance(NamedTuple):
    """One way to conclude an atom, or one member of a group. Every term is ground text."""

    origin: int
    conclusion: str
    values: tuple[str, ...]
    """For an atom, what its rule's wording mentions. For a member, what tells it from others."""
    premises: tuple[str, ...]
    absent: tuple[str, ...]


class TracedRule(NamedTuple):
    """The rule that an instance comes from."""

    rule: Rule
    variables: tuple[str, ...]
    """The names of an instance's `values`."""
    comparisons: tuple[str, ...]


@dataclass
class Trace:
    """The rewritten program, and what is needed to read its output."""

    statements: list[str] = field(default_factory=list)
    origins: dict[int, TracedRule] = field(default_factory=dict)
    recursive_aggregates: dict[str, Aggregate] = field(default_factory=dict)
    """By the name of their group, whose first arguments are the values of the guards."""
    sizes: dict[int, tuple[int, int]] = field(default_factory=dict)
    """For each origin, how many values and how many premises its instances have."""

    def read_instance(self, shown: str) -> Instance | None:
        """Decodes a shown term. None if it comes from a rule file's own `#show`."""
        if not shown.startswith(_INSTANCE):
            return None
        number, conclusion, *terms = shown[len(_INSTANCE) : -1].split(_SEPARATOR)
        origin = int(number)
        values, premises = self.sizes[origin]
        absent = terms[values + premises :]
        return Instance(
            origin,
            conclusion,
            tuple(terms[:values]),
            tuple(terms[values : values + premises]),
            tuple(replace_word(atom, _ANYTHING, lambda: ANONYMOUS) for atom in absent),
        )


def trace(graph: PredicateGraph, goals: Iterable[str]) -> Trace:
    """Rewrites the rules that `goals` depend on."""
    return _Rewriter(graph).rewrite(goals)


def is_group(premise: str) -> bool:
    return premise.startswith(_GROUP)


class _Enclosing(NamedTuple):
    """The rule around a condition: what it concludes, and its global variables."""

    head: Signature
    bound: Sequence[str]


class _Rewriter:
    def __init__(self, graph: PredicateGraph) -> None:
        self._graph = graph
        self._trace = Trace()
        self._numbers = count()
        self._demanded: set[Signature] = set()
        self._pending: list[Signature] = []

    def rewrite(self, goals: Iterable[str]) -> Trace:
        for goal in goals:
            self._demand(goal, "#true")
        while self._pending:
            for rule, clause in self._graph.clauses_for(self._pending.pop()):
                self._rule(rule, clause)
        return self._trace

    def _rule(self, rule: Rule, clause: Clause) -> None:
        bound = global_variables(clause.head, clause.body)
        named = [*placeholders(rule.wording or ""), *variables(*comparisons_of(clause.body))]
        worded = tuple(name for name in named if name in bound)
        number = self._record(clause.head, worded, clause.body, signature(clause.head))
        self._trace.origins[number] = TracedRule(rule, worded, tuple(comparisons_of(clause.body)))

    def _record(
        self, conclusion: str, values: Sequence[str], body: Sequence[BodyPart], head: Signature
    ) -> int:
        """Adds the statements that report each needed instance of `conclusion :- body`."""
        number = next(self._numbers)
        enclosing = _Enclosing(head, global_variables(conclusion, body))
        fired = f"_proof_fired{number}({','.join(enclosing.bound)})"
        premises = [premise for part in body if (premise := self._premise(part, enclosing))]
        absent = [
            replace_word(part.atom, ANONYMOUS, lambda: _ANYTHING)
            for part in body
            if isinstance(part, Literal) and part.atom and part.sign == Sign.Negation
        ]
        conditions = "; ".join([_need(conclusion), *(part.text for part in body)])
        fields = _SEPARATOR.join([str(number), conclusion, *values, *premises, *absent])
        self._trace.sizes[number] = len(values), len(premises)
        self._trace.statements += [
            f"{fired} :- {conditions}.",
            f"#show {_INSTANCE}{fields}) : {fired}.",
        ]
        for premise in premises:
            self._demand(premise, fired)
        return number

    def _demand(self, premise: str, condition: str) -> None:
        """Asks for the instances of `premise` wherever `condition` holds."""
        predicate = signature(premise)
        is_derived = self._graph.is_derived(predicate)
        if is_derived or is_group(premise):
            self._trace.statements.append(f"{_need(premise)} :- {condition}.")
        if is_derived and predicate not in self._demanded:
            self._demanded.add(predicate)
            self._pending.append(predicate)

    def _premise(self, part: BodyPart, enclosing: _Enclosing) -> str | None:
        """What a proof cites for one condition: an atom, a group, or nothing."""
        match part:
            case Conditional():
                return self._conditional(part, enclosing)
            case Aggregate():
                return self._aggregate(part, enclosing)
            case Literal(atom=str(atom), sign=Sign.NoSign):
                return self._witness(atom, enclosing)
            case Literal(atom=str(atom), sign=Sign.DoubleNegation):
                return (
                    None if self._is_recursive(part, enclosing) else self._witness(atom, enclosing)
                )
        return None

    def _witness(self, atom: str, enclosing: _Enclosing) -> str:
        """The premise for a positive atom: itself, or with a `_`, a group that any match proves."""
        named = name_anonymous(atom)
        if named == atom:
            return atom
        group = self._new_group(variables(atom))
        self._record(group, (), [Literal(named, named)], enclosing.head)
        return group

    def _conditional(self, part: Conditional, enclosing: _Enclosing) -> str:
        # An implication holds without its condition, so a condition that could make the
        # proof circular is checked but not cited.
        condition = [
            Literal(literal.text)
            if literal.sign == Sign.NoSign and self._is_recursive(literal, enclosing)
            else literal
            for literal in part.condition
        ]
        group = self._new_group(_shared_variables(part, enclosing))
        case = variables(*(literal.text for literal in condition))
        self._record(group, case, [*part.consequence, *condition], enclosing.head)
        return group

    def _aggregate(self, part: Aggregate, enclosing: _Enclosing) -> str | None:
        is_recursive = self._is_recursive(part, enclosing)
        if is_recursive and part.sign != Sign.NoSign:
            return None
        limits = [guard.term for guard in part.guards] if is_recursive else []
        group = self._new_group([*limits, *_shared_variables(part, enclosing)])
        if is_recursive:
            self._trace.recursive_aggregates[signature(group).predicate] = part
        for index, element in enumerate(part.elements):
            match = [str(index), *variables(*(literal.text for literal in element.condition))]
            identity = element.terms if is_recursive else match
            self._record(group, identity, element.condition, enclosing.head)
        return group

    def _new_group(self, arguments: Iterable[str]) -> str:
        return f"{_GROUP}{next(self._numbers)}({','.join(arguments)})"

    def _is_recursive(self, part: BodyPart, enclosing: _Enclosing) -> bool:
        return any(self._graph.depends_on(signature(atom), enclosing.head) for atom in atoms(part))


def _need(premise: str) -> str:
    # With one predicate for all needs, each new need would be matched against every rule.
    return f"_proof_need_{signature(premise).predicate.removeprefix('-')}({premise})"


def _shared_variables(part: Conditional | Aggregate, enclosing: _Enclosing) -> list[str]:
    return [name for name in variables(part.text) if name in enclosing.bound]

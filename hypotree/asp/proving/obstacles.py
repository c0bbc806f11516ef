"""Finds what keeps a rule from firing.

`PartialMatch` satisfies as many of the rule's conditions as it can, one at a time. `ObstacleFinder`
then describes each condition that failed: an atom that is missing, one that holds and must not, a
comparison that is false, or an aggregate that is out of bounds.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import islice

import clingo
from clingo import Infimum, Supremum
from clingo.ast import Sign

from hypotree.asp.lowering import comparison_as_written, summed_by, without_calls
from hypotree.asp.model import SolvedModel
from hypotree.asp.numbers import without_key
from hypotree.asp.parsing import Aggregate, BodyPart, Conditional, Literal, atoms
from hypotree.asp.predicate_graph import PredicateGraph
from hypotree.asp.proving import aggregates
from hypotree.asp.proving.phrasing import Phrasing
from hypotree.asp.terms import (
    ANONYMOUS,
    name_anonymous,
    replace_word,
    signature,
    split,
    value,
    variables,
    with_values,
)
from hypotree.model.proofs import FailedTest, Holding, Missing, Obstacle, Omitted, Total

_MAX_CASES = 6

Binding = Mapping[str, str]
"""Variables, and the ground terms that they stand for."""

_Case = tuple[Literal, Binding]
"""A condition, and values for which it fails."""


@dataclass
class PartialMatch:
    """The conditions of a body that hold together so far, and those that failed beside them."""

    solution: SolvedModel
    scope: Sequence[str]
    """The body's global variables. Any other belongs to one aggregate or conditional literal."""
    given: Binding = field(default_factory=dict)
    met: list[BodyPart] = field(default_factory=list)
    failed: list[BodyPart] = field(default_factory=list)

    @property
    def bound(self) -> list[str]:
        return list(dict.fromkeys([*self.given, *self.variables_in(*self.met)]))

    def variables_in(self, *parts: BodyPart) -> list[str]:
        return [name for name in variables(*(part.text for part in parts)) if name in self.scope]

    def bindings(self) -> list[Binding]:
        names = self.bound
        rows = self.solution.rows(names, self._body(self.met))
        return [dict(zip(names, row, strict=True)) for row in rows]

    def can_test(self, part: BodyPart) -> bool:
        """Whether every variable in `part` has a value, or can get one from `part` itself.

        A variable that only a failed condition would have bound has no value worth trying.
        """
        names, bound = self.variables_in(part), self.bound
        unbound = set(names).difference(bound)
        if not unbound:
            return True
        if unbound.intersection(self.variables_in(*self.failed)):
            return False
        return _is_safe(part.text, tuple(names), tuple(name for name in names if name in bound))

    def in_order(self, parts: Sequence[BodyPart]) -> Iterator[BodyPart]:
        """Each part that can be tested, given those that were tested before it."""
        waiting = list(parts)
        while ready := [part for part in waiting if self.can_test(part)]:
            part = min(ready, key=self._is_unrelated)
            waiting.remove(part)
            yield part

    def test(self, *parts: BodyPart) -> bool:
        """Whether `parts` hold along with those met so far. It adds them to `met` or `failed`."""
        holds = self.solution.holds(self._body([*self.met, *parts]))
        (self.met if holds else self.failed).extend(parts)
        return holds

    def _is_unrelated(self, part: BodyPart) -> bool:
        """Whether `part` has no bound variable, and so would range over the whole workspace."""
        names = self.variables_in(part)
        return bool(names) and set(names).isdisjoint(self.bound)

    def _body(self, parts: Sequence[BodyPart]) -> list[str]:
        return [*_equations(self.given), *(part.text for part in parts)]


@dataclass
class ObstacleFinder:
    """Describes failed conditions as the obstacles of `model.proofs`."""

    solution: SolvedModel
    graph: PredicateGraph
    phrasing: Phrasing
    holding: set[str] = field(default_factory=set)
    """Every atom that has been reported as holding, and so needs a proof."""

    def of(self, part: BodyPart, binding: Binding, met: Sequence[BodyPart]) -> list[Obstacle]:
        """Why `part` fails for `binding`. `met` are the conditions that gave those values."""
        match part:
            case Conditional():
                return self._of_cases(self._counterexamples(part, binding))
            case Aggregate():
                return [self._total(part, binding, has_failed=True)]
            case Literal(atom=str(atom), sign=Sign.Negation):
                return [self._witness(atom, binding) or self._failed_test(part, binding, met)]
            case Literal(atom=str(atom)) if not self._fault(part, binding):
                return [self.missing(atom, binding)]
        return [self._failed_test(part, binding, met)]

    def missing(self, atom: str, binding: Binding) -> Missing:
        predicate, arguments = split(atom)
        terms = [self._argument(argument, arguments, binding) for argument in arguments]
        key = f"{predicate}({','.join(terms)})" if terms else predicate
        sentence, nodes = self.phrasing.of_absence(key)
        is_input = not self.graph.is_derived(signature(key))
        return Missing(key, predicate, sentence, nodes, is_input)

    def _argument(self, term: str, arguments: Sequence[str], binding: Binding) -> str:
        """An argument's value, or `_` if any would do, or the term with known parts filled in."""
        names = variables(term)
        if names == [term]:
            is_repeated = sum(term in variables(argument) for argument in arguments) > 1
            return binding.get(term, term if is_repeated else ANONYMOUS)
        is_ground = set(variables(name_anonymous(term))) <= set(binding)
        if is_ground and (rows := self.solution.rows([term], _equations(binding))):
            return rows[0][0]
        for name in binding.keys() & names:
            term = replace_word(term, name, partial(binding.__getitem__, name))
        return term

    def _witness(self, atom: str, binding: Binding) -> Holding | None:
        """An atom of the model that matches `atom`. None if its arithmetic is undefined."""
        named = name_anonymous(atom)
        rows = self.solution.rows([named], [*_equations(binding), named])
        if not rows:
            return None
        self.holding.add(rows[0][0])
        return Holding(rows[0][0])

    def _failed_test(self, test: Literal, binding: Binding, met: Sequence[BodyPart]) -> FailedTest:
        names = [name for name in variables(test.text) if name in binding]
        binders = (next((part for part in met if _binds(part, name)), None) for name in names)
        sources = [self._source(part, binding, met) for part in dict.fromkeys(binders) if part]
        text = comparison_as_written(test.text)
        if not text:  # A bare decimal in an atom.
            _, sign, left, right, _ = split(test.text.rpartition(" = ")[0])[1]
            found = self.phrasing.of_comparison(left, binding)
            text = f"{found} {value(sign)} {without_calls(right)}"
        used = {name: binding[name] for name in names if not name.startswith("_")}
        shown = self.solution.functions.rounding.of_terms(used, text)
        fault = self._fault(test, binding)
        return FailedTest(
            f"{text} has no answer, as {fault}" if fault else f"{text} is false",
            tuple((name, with_values(name, shown)) for name in shown),
            tuple(filter(None, sources)),
        )

    def _fault(self, part: Literal, binding: Binding) -> str:
        return self.solution.fault_in([*_equations(binding), part.text]) if "@" in part.text else ""

    def _source(
        self, part: BodyPart, binding: Binding, met: Sequence[BodyPart]
    ) -> Holding | Total | None:
        if exact := summed_by(part.text):
            name, function, helper = exact
            aggregate = next(p for p in met if isinstance(p, Aggregate) and _binds(p, helper))
            total = self._total(aggregate, binding, has_failed=False)
            is_empty = binding[name].startswith("#")
            return replace(
                total,
                function=function,
                value=None if is_empty else aggregates.plain(self.solution, binding[name]),
            )
        if isinstance(part, Aggregate):
            return self._total(part, binding, has_failed=False)
        return self._witness(part.text, binding)

    def _counterexamples(self, part: Conditional, binding: Binding) -> list[_Case]:
        match = self._match([*part.condition, *part.consequence], binding)
        match.met += part.condition
        return [
            (part.consequence[0], case) for case in _bindings_that_fail(match, *part.consequence)
        ]

    def _total(self, part: Aggregate, binding: Binding, *, has_failed: bool) -> Total:
        given = _equations(binding)
        total, limits = aggregates.evaluate(self.solution, part, given)
        members = aggregates.members(self.solution, part, given)
        needs_more = has_failed and aggregates.needs_more(part, total, limits)
        near_misses = list(self._near_misses(part, binding)) if needs_more else []
        return Total(
            function=aggregates.function_name(part),
            value=None
            if total in {Infimum, Supremum}
            else aggregates.plain(self.solution, str(without_key(total))),
            needed=aggregates.requirement(self.solution, part, limits, given) if has_failed else "",
            members=tuple(members[:_MAX_CASES]),
            size=len(members),
            predicates=frozenset(signature(atom).predicate for atom in atoms(part)),
            lacking=tuple(self._of_cases(near_misses)),
        )

    def _near_misses(self, part: Aggregate, binding: Binding) -> Iterator[_Case]:
        """Each candidate for an element, with the first condition that it does not meet."""
        for element in part.elements:
            match = self._match(element.condition, binding)
            for literal in match.in_order(element.condition):
                assert isinstance(literal, Literal)
                yield from ((literal, case) for case in _bindings_that_fail(match, literal))
                if match.failed:
                    break

    def _match(self, literals: Sequence[Literal], binding: Binding) -> PartialMatch:
        scope = [*binding, *variables(*(literal.text for literal in literals))]
        return PartialMatch(self.solution, scope, binding)

    def _of_cases(self, cases: Sequence[_Case]) -> list[Obstacle]:
        found = (self.of(literal, binding, met=()) for literal, binding in cases)
        shown = list(dict.fromkeys(one for some in islice(found, _MAX_CASES) for one in some))
        return [*shown, Omitted(len(cases) - _MAX_CASES)] if len(cases) > _MAX_CASES else shown


def _bindings_that_fail(match: PartialMatch, *literals: Literal) -> list[Binding]:
    """Tests `literals`, and returns the bindings that do not survive it."""
    names, before = match.bound, match.bindings()
    after = match.bindings() if match.test(*literals) else []
    survivors = {tuple(binding[name] for name in names) for binding in after}
    return [binding for binding in before if tuple(binding.values()) not in survivors]


def _binds(part: BodyPart, name: str) -> bool:
    match part:
        case Aggregate():
            return any(guard.term == name for guard in part.guards)
        case Literal(atom=str(atom), sign=Sign.NoSign):
            return name in variables(atom)
    return (summed_by(part.text) or [None])[0] == name


def _equations(binding: Binding) -> list[str]:
    return [f"{name} = {term}" for name, term in binding.items()]


@lru_cache(maxsize=4096)
def _is_safe(condition: str, names: tuple[str, ...], bound: tuple[str, ...]) -> bool:
    """Whether `condition` gives a value to all of `names`. Only clingo knows its own rules."""
    control = clingo.Control(["--warn=none"], logger=lambda _code, _message: None)
    try:
        control.add(f"_all({','.join(names)}) :- _bound({','.join(bound)}); {condition}.")
        control.ground([])
    except RuntimeError:
        return False
    return True

"""Satisfies as much of a rule's body as the model allows, one condition at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import clingo

from hypotree.logic.clauses import BodyPart
from hypotree.logic.solution import Solution
from hypotree.logic.term_text import variables

Binding = Mapping[str, str]
"""Variables, and the ground terms that they stand for."""


@dataclass
class Match:
    """Conditions that hold together, and those that no values can add to them."""

    solution: Solution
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
        """A variable that only a failed condition would have bound has no value worth trying."""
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
        holds = self.solution.holds(self._body([*self.met, *parts]))
        (self.met if holds else self.failed).extend(parts)
        return holds

    def _is_unrelated(self, part: BodyPart) -> bool:
        """Such a part would range over the whole workspace, so it waits for the others."""
        names = self.variables_in(part)
        return bool(names) and set(names).isdisjoint(self.bound)

    def _body(self, parts: Sequence[BodyPart]) -> list[str]:
        return [*equations(self.given), *(part.text for part in parts)]


def equations(binding: Binding) -> list[str]:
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

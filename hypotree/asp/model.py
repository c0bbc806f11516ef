"""Solves a rule set and keeps the model open, so that proofs and queries can question it."""

from collections.abc import Sequence
from itertools import count

import clingo

from hypotree.asp.numbers import Functions
from hypotree.asp.parsing import parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.terms import split


class SolvedModel:
    """Answers questions written as rule bodies.

    A body must have no unsafe variable, because clingo does not recover from an error.
    """

    def __init__(self, rules: RuleSet, facts: str) -> None:
        self.rules = rules
        self.functions = Functions()
        self._questions = count()
        self._control = control = clingo.Control(["--warn=none"])
        control.add("_facts", [], facts + rules.table_facts)
        control.add("base", [], rules.program)

        control.ground([("_facts", [])])
        heads = {head for rule in parse_rules(rules).rules for head in rule.heads}
        self.node_terms = {split(str(atom))[1][0] for atom in self._atoms("node", 1)}
        self.given = {str(atom) for head in heads for atom in self._atoms(*head)}
        """The facts that a rule could conclude too."""
        measurements = [*self._atoms("value", 3), *self._atoms("measured", 3)]
        self.functions.rounding.numbers |= {split(str(m))[1][2].strip('"') for m in measurements}

        # Solving turns the model into facts, so that grounding alone answers a question.
        control.ground([("base", [])], context=self.functions)
        control.solve()

    def holds(self, body: Sequence[str]) -> bool:
        return bool(self.matches((), body))

    def fault_in(self, body: Sequence[str]) -> str:
        """Why some arithmetic in `body` has no value, if any has none."""
        self.functions.last_fault = ""
        self.holds(body)
        return self.functions.last_fault

    def matches(self, terms: Sequence[str], body: Sequence[str]) -> list[clingo.Symbol]:
        """The values that `terms` take where `body` holds, each set as the arguments of an atom."""
        name = f"_query_answer{next(self._questions)}"
        self._ground(f"{name}({','.join(terms)}) :- {'; '.join(body)}.")
        return self._atoms(name, len(terms))

    def rows(self, terms: Sequence[str], body: Sequence[str]) -> list[tuple[str, ...]]:
        """The same values as `matches`, as text and sorted."""
        return [split(str(match))[1] for match in sorted(self.matches(terms, body))]

    def shown_by(self, program: str) -> list[str]:
        """The terms that `program` shows when it is added to the model."""
        self._ground(f"#show.\n{program}")
        shown: list[str] = []
        self._control.solve(
            on_model=lambda model: shown.extend(map(str, model.symbols(terms=True)))
        )
        return shown

    def _ground(self, program: str) -> None:
        part = f"_question{next(self._questions)}"
        self._control.add(part, [], program)
        self._control.ground([(part, [])], context=self.functions)

    def _atoms(self, predicate: str, arity: int) -> list[clingo.Symbol]:
        name = predicate.removeprefix("-")
        found = self._control.symbolic_atoms.by_signature(name, arity, positive=name == predicate)
        # Not lazily: clingo's iterator crashes the process if it outlives the Control.
        return [atom.symbol for atom in found]

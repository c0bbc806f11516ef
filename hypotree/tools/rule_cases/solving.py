"""What a rule set makes of a case's facts. Every solve that a case asks for is here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from hypotree.logic import sandbox
from hypotree.logic.conclusions import conclude
from hypotree.logic.parsing import Rule
from hypotree.logic.ruleset import RuleSet
from hypotree.logic.solver import solve
from hypotree.logic.term_text import Signature
from hypotree.model.atoms import Atom
from hypotree.model.beliefs import Conclusion

_FIRED = "_rule_fired"


@dataclass(frozen=True)
class Solution:
    rules: RuleSet
    facts: str

    @cached_property
    def conclusions(self) -> Mapping[str, Conclusion]:
        return conclude(self.rules, self.facts)

    def atoms(self, signatures: Collection[Signature]) -> list[Atom]:
        shows = [f"#show {predicate}/{arity}." for predicate, arity in sorted(signatures)]
        return self._shown(shows) if shows else []

    def fired(self, rules: Sequence[Rule]) -> list[Rule]:
        """Those whose conditions hold for some values, even if another rule concludes the same."""
        shows = [
            f"#show {_FIRED}({index}) : {'; '.join(p.text for p in clause.body) or '#true'}."
            for index, rule in enumerate(rules)
            for clause in rule.clauses
        ]
        indexes = {atom.args[0] for atom in self._shown(shows) if atom.predicate == _FIRED}
        return [rule for index, rule in enumerate(rules) if index in indexes]

    def _shown(self, shows: Sequence[str]) -> list[Atom]:
        return sandbox.limited(_solve_showing, self.rules, shows, self.facts)


def _solve_showing(rules: RuleSet, shows: Sequence[str], facts: str) -> list[Atom]:
    return solve("\n".join([rules.program, "#show.", *shows]), facts)

"""Run cases against a rule set, and note which rules each one exercises."""

from collections.abc import Iterable
from dataclasses import dataclass

from hypotree.logic.parsing import Rule, parse_rules
from hypotree.logic.ruleset import RuleSet
from hypotree.tools.rule_cases.checking import failures
from hypotree.tools.rule_cases.reading import Case
from hypotree.tools.rule_cases.solving import Solution
from hypotree.tools.rule_cases.staging import stage


@dataclass(frozen=True)
class Outcome:
    """`failures` are sentences. A case with none has passed."""

    file: str
    case: str
    failures: tuple[str, ...]


@dataclass(frozen=True)
class Coverage:
    """One rule, and the names of the cases in which it fired."""

    file: str
    line: int
    name: str | None
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    outcomes: tuple[Outcome, ...]
    coverage: tuple[Coverage, ...]

    @property
    def failed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.failures]

    @property
    def never_fired(self) -> list[Coverage]:
        return [rule for rule in self.coverage if not rule.cases]


def run_cases(rules: RuleSet, cases: Iterable[Case]) -> Report:
    """`rules` must have been checked. A case that cannot be played raises a `Refusal`."""
    parsed = parse_rules(rules).rules
    fired_in: dict[Rule, list[str]] = {rule: [] for rule in parsed}
    outcomes = []
    for case in cases:
        solution = Solution(rules, stage(rules, case))
        outcomes.append(Outcome(str(case.file), case.name, tuple(failures(case, solution))))
        for rule in solution.fired(parsed):
            fired_in[rule].append(case.name)
    coverage = (Coverage(r.file, r.line, r.name, tuple(names)) for r, names in fired_in.items())
    return Report(tuple(outcomes), tuple(coverage))

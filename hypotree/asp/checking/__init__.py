"""Checks a project's rule files without running them.

Errors are looked for in three stages. Each stage assumes that the earlier ones found none.

1. The text: `screening` refuses what clingo must never see, and `syntax` what it cannot parse.
2. The form of each rule: `forms` refuses choices, constraints and the like.
3. The meaning: unknown predicates (`names`), values that cannot match (`values`), unsafe
   variables (`forms`) and recursion through negation (`stratification`).

Rules with no errors may still get notes, and `slice_width` says how much must be solved together.
"""

from collections.abc import Iterable, Iterator

from hypotree.asp.checking.forms import form_errors, safety_errors
from hypotree.asp.checking.names import name_errors, name_notes
from hypotree.asp.checking.project import CheckedRules, RuleFile
from hypotree.asp.checking.screening import screen
from hypotree.asp.checking.slice_width import Widening, widenings
from hypotree.asp.checking.stratification import stratification_errors
from hypotree.asp.checking.syntax import syntax_errors
from hypotree.asp.checking.values import ordering_notes, value_errors, value_notes
from hypotree.asp.ruleset import RuleSet
from hypotree.model.rule_problems import CheckReport, RuleProblem, SliceWidth


def check(rules: RuleSet) -> CheckReport:
    """Finds errors and notes. Rules with no errors have one model, if their grounding ends."""
    project = CheckedRules(rules)
    for stage in (_text_errors, form_errors, _meaning_errors):
        if errors := _in_order(stage(project)):
            return CheckReport(errors, (), SliceWidth.WORKSPACE)
    found = list(widenings(project))
    notes = [
        *name_notes(project),
        *value_notes(project),
        *ordering_notes(project),
        *(each.note for each in found),
    ]
    return CheckReport((), _in_order(notes), _widest(found))


def slice_width_of(rules: RuleSet) -> SliceWidth:
    """The slice width alone. It skips screening, so `check` must have accepted the rules."""
    return _widest(widenings(CheckedRules(rules)))


def _text_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    for file, text in project.rules.project.items():
        yield from screen(file, text) or syntax_errors(RuleFile(file, text))


def _meaning_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    if project.own_rules:
        for find in (name_errors, value_errors, safety_errors, stratification_errors):
            yield from find(project)


def _in_order(problems: Iterable[RuleProblem]) -> tuple[RuleProblem, ...]:
    return tuple(sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line)))


def _widest(found: Iterable[Widening]) -> SliceWidth:
    return max((widening.width for widening in found), default=SliceWidth.COMPONENT)

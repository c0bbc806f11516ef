"""Checks a project's rule files without running them.

Errors are looked for in three stages. Each stage assumes that the earlier ones found none.

1. The text: `screening` refuses what clingo must never see, and `syntax` what it cannot parse.
2. The form of each rule: `forms` refuses choices, constraints and the like.
3. The meaning: unknown predicates (`names`), values that cannot match (`values`), unsafe
   variables (`forms`) and recursion through negation (`stratification`).

Then `tables` looks for cells and rows that are not the numbers that they seem to be.

Rules with no errors may still get notes, and `slice_width` says how much must be solved together.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from hypotree.asp.checking.forms import form_errors, safety_errors
from hypotree.asp.checking.names import name_errors, name_notes
from hypotree.asp.checking.project import CheckedRules, RuleFile
from hypotree.asp.checking.screening import screen
from hypotree.asp.checking.slice_width import Widening, widenings
from hypotree.asp.checking.stratification import stratification_errors
from hypotree.asp.checking.syntax import syntax_errors
from hypotree.asp.checking.tables import table_findings
from hypotree.asp.checking.values import arithmetic_notes, value_errors, value_notes
from hypotree.asp.ruleset import RuleSet, is_table
from hypotree.model.rule_problems import CheckReport, RuleProblem, SliceWidth

_CELL = r'(?:-?\d{1,10}|"(?:[^"\\\0]|\\["\\n])*+")'
_FACT = re.compile(rf"[a-z]\w*\({_CELL}(?:,{_CELL})*+\)\.", re.ASCII)


def check(rules: RuleSet) -> CheckReport:
    """Finds errors and notes. Rules with no errors have one model, if their grounding ends."""
    project = CheckedRules(rules)
    for stage in (_text_errors, form_errors, _meaning_errors):
        if errors := _in_order(stage(project)):
            return CheckReport(errors, (), SliceWidth.WORKSPACE)
    in_tables = list(table_findings(project))
    if errors := _in_order(each.problem for each in in_tables if each.is_error):
        return CheckReport(errors, (), SliceWidth.WORKSPACE)
    found = list(widenings(CheckedRules(rules.without_early_stages)))
    early = widenings(CheckedRules(rules.discounts))
    notes = [
        *(each.problem for each in in_tables),
        *name_notes(project),
        *value_notes(project),
        *arithmetic_notes(project),
        *(each.note for each in (*found, *early)),
    ]
    return CheckReport((), _in_order(notes), _widest(found))


def slice_width_of(rules: RuleSet, *, of_discounts: bool = False) -> SliceWidth:
    """The slice width alone. It skips screening, so `check` must have accepted the rules."""
    return _widest(
        widenings(CheckedRules(rules.discounts if of_discounts else rules.without_early_stages))
    )


def _text_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    for file, whole in project.rules.project.items():
        text = whole
        if is_table(file):  # Only an imported log can hold one that we did not write.
            text, *rows = whole.split("\n")
            wrong = (line for line, row in enumerate(rows, 2) if row and not _FACT.fullmatch(row))
            for line in islice(wrong, 1):
                yield RuleProblem(file, line, "This is not a row of a table.", "", "")
        yield from screen(file, text) or syntax_errors(RuleFile(file, text))


def _meaning_errors(project: CheckedRules) -> Iterator[RuleProblem]:
    if project.own_rules:
        for find in (name_errors, value_errors, safety_errors, stratification_errors):
            yield from find(project)


def _in_order(problems: Iterable[RuleProblem]) -> tuple[RuleProblem, ...]:
    return tuple(sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line)))


def _widest(found: Iterable[Widening]) -> SliceWidth:
    return max((widening.width for widening in found), default=SliceWidth.COMPONENT)

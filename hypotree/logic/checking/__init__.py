"""Checks a project's rule files without running them."""

from hypotree.logic.checking.screening import screen
from hypotree.logic.ruleset import RuleSet
from hypotree.model.rule_problems import CheckReport, Reach


def check(rules: RuleSet) -> CheckReport:
    errors = [problem for file, text in rules.project.items() for problem in screen(file, text)]
    return CheckReport(tuple(errors), (), reach_of(rules))


def reach_of(rules: RuleSet) -> Reach:
    return Reach.WORKSPACE if rules.project else Reach.COMPONENT

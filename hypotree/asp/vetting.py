"""Runs the checks of `checking` in the sandbox, as even parsing a project's rules can crash.

Every write passes through here, so the checker is imported only when there are rules to check.
"""

import re
from functools import lru_cache

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.model.rule_problems import CheckReport, RuleProblem, SliceWidth


def vet(rules: RuleSet) -> CheckReport:
    """Checks the rules. If the checker itself crashes or passes a limit, that is an error too."""
    from hypotree.asp.checking import check

    try:
        return sandbox.limited(check, rules)
    except sandbox.RuleFailure as failure:
        message = f"The rules could not even be checked, as {failure.cause}."
        file = next(iter(rules.project))
        problem = RuleProblem(file, 1, message, "Look for a huge or deeply nested term.", "")
        return CheckReport((problem,), (), SliceWidth.WORKSPACE)


@lru_cache(maxsize=16)
def slice_width(rules: RuleSet, *, of_discounts: bool = False) -> SliceWidth:
    """How much must be solved together under rules that have passed `vet`."""
    if not rules.project:
        return SliceWidth.COMPONENT
    from hypotree.asp.checking import slice_width_of

    return sandbox.limited(slice_width_of, rules, of_discounts=of_discounts)


def likely_cause(rules: RuleSet) -> str:
    """The location of the rule to suspect first when checked rules run away or crash."""
    try:
        return sandbox.limited(_riskiest_rule, rules)
    except sandbox.RuleFailure:
        return ", ".join(rules.project)


def _riskiest_rule(rules: RuleSet) -> str:
    from hypotree.asp.parsing import Rule, parse_rules
    from hypotree.asp.predicate_graph import PredicateGraph

    parsed = parse_rules(rules).rules
    graph = PredicateGraph(parsed)

    def risk(rule: Rule) -> tuple[bool, bool, int]:
        """Ranks arithmetic in a recursion first, then ranges and divisions, then large joins."""
        code = re.sub(r'"(\\.|[^"\\])*"', "", rule.source).replace(":-", "")
        recursive = any(map(graph.is_recursive, rule.heads))
        computes = bool(re.search(r"[-+*]|\w\(\w+\(", code))
        return recursive and computes, bool(re.search(r"\.\.|[/\\]", code)), code.count("(")

    own = [rule for rule in parsed if rule.file in rules.project]
    return max(own, key=risk).location if own else ", ".join(rules.project)

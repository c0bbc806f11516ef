"""What is known of a project's rules before they run. Even parsing them is left to the worker."""

import re
from functools import lru_cache

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet
from hypotree.model.rule_problems import CheckReport, RuleProblem, SliceWidth


def vet(rules: RuleSet) -> CheckReport:
    from hypotree.asp.checking import check

    try:
        return sandbox.limited(check, rules)
    except sandbox.RuleFailure as failure:
        message = f"The rules could not even be checked, as {failure.cause}."
        file = next(iter(rules.project))
        problem = RuleProblem(file, 1, message, "Look for a huge or deeply nested term.", "")
        return CheckReport((problem,), (), SliceWidth.WORKSPACE)


@lru_cache(maxsize=16)
def slice_width(rules: RuleSet) -> SliceWidth:
    if not rules.project:
        return SliceWidth.COMPONENT
    from hypotree.asp.checking import slice_width_of

    return sandbox.limited(slice_width_of, rules)


def likely_cause(rules: RuleSet) -> str:
    """Where to look first when rules that passed the check run away or crash."""
    try:
        return sandbox.limited(_most_explosive, rules)
    except sandbox.RuleFailure:
        return ", ".join(rules.project)


def _most_explosive(rules: RuleSet) -> str:
    from hypotree.asp.parsing import Rule, parse_rules
    from hypotree.asp.predicate_graph import Dependencies

    parsed = parse_rules(rules).rules
    dependencies = Dependencies(parsed)

    def danger(rule: Rule) -> tuple[bool, bool, int]:
        """Arithmetic in a recursion never ends; ranges and divisions come next, then joins."""
        code = re.sub(r'"(\\.|[^"\\])*"', "", rule.source).replace(":-", "")
        recursive = any(map(dependencies.is_recursive, rule.heads))
        computes = bool(re.search(r"[-+*]|\w\(\w+\(", code))
        return recursive and computes, bool(re.search(r"\.\.|[/\\]", code)), code.count("(")

    own = [rule for rule in parsed if rule.file in rules.project]
    return max(own, key=danger).location if own else ", ".join(rules.project)

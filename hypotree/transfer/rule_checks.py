"""Rule text that comes in a log from outside. Calling a file built-in earns it no trust."""

import re
from collections.abc import Mapping

from hypotree.asp import sandbox
from hypotree.asp.ruleset import RuleSet, builtin_rules
from hypotree.asp.vetting import vet
from hypotree.engine.adoption import rules_of
from hypotree.model.errors import Refusal
from hypotree.model.events import RulesAdopted
from hypotree.model.rule_problems import RuleProblem
from hypotree.project.config import CONFIG_NAME
from hypotree.project.rule_files import LARGEST_RULE_FILE

_RELEASE = re.compile(r"[0-9A-Za-z.+-]{1,40}")
_FILE_NAME = re.compile(r"[^/]{1,255}")


def matches_its_digest(adopted: RulesAdopted) -> bool:
    return rules_of(adopted).digest == adopted.digest


def check_rules(adopted: RulesAdopted) -> None:
    # Rule sets are cached by digest, so a false one would pass other rules off as checked.
    if not matches_its_digest(adopted):
        raise Refusal("These rules do not match their digest. They were edited or damaged.")
    if not _RELEASE.fullmatch(adopted.release):
        raise Refusal("release is not a version number.")
    for name, text in [*adopted.builtin.items(), *adopted.project.items()]:
        if not _FILE_NAME.fullmatch(name) or len(text) > LARGEST_RULE_FILE:
            raise Refusal(f"The rule file {name[:80]!r} is too large, or wrongly named.")
    _check_limits(adopted)
    problems = []
    if adopted.builtin != builtin_rules().builtin:
        problems += sandbox.always_limited(_builtin_errors, adopted.builtin)
    if adopted.project and not problems:
        problems += vet(rules_of(adopted)).errors
    if problems:
        raise Refusal(f"These rules are refused. {problems[0]}")


def _check_limits(adopted: RulesAdopted) -> None:
    """Rules keep the limits that they were adopted under, which only the user may raise."""
    own = sandbox.current_limits()
    if adopted.project and (adopted.seconds > own.seconds or adopted.megabytes > own.megabytes):
        raise Refusal(
            "These rules ask for higher limits than this project gives. If you trust them, set "
            f"rule_seconds: {max(adopted.seconds, own.seconds):g} and "
            f"rule_megabytes: {max(adopted.megabytes, own.megabytes)} in {CONFIG_NAME}."
        )


def _builtin_errors(files: Mapping[str, str]) -> list[RuleProblem]:
    """Another release has its own vocabulary and layers, so only their form is checked."""
    from hypotree.asp.checking.forms import form_errors
    from hypotree.asp.checking.project import CheckedRules, RuleFile
    from hypotree.asp.checking.screening import screen
    from hypotree.asp.checking.syntax import syntax_errors

    for name, text in files.items():
        if errors := screen(name, text) or syntax_errors(RuleFile(name, text)):
            return errors
    return list(form_errors(CheckedRules(RuleSet({}, files))))

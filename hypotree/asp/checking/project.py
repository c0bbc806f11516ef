"""What every check works with: the project's own rules, and a way to report a problem in them.

A problem quotes the file as its author wrote it, not the text with renamed helpers that is solved.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hypotree.asp.helper_names import as_written
from hypotree.asp.lexer import mentioned, tokenize
from hypotree.asp.parsing import Rule, parse_file, parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.model.atoms import Signature
from hypotree.model.predicates import PUBLIC
from hypotree.model.rule_problems import RuleProblem

_LONGEST_TEXT = 400


class Complaint(NamedTuple):
    """What is wrong and how to mend it. With a file and a line, it becomes a `RuleProblem`."""

    message: str
    fix: str


@dataclass(frozen=True)
class RuleFile:
    file: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        # Not splitlines(): clingo ends a line only at a line feed.
        return self.text.split("\n")

    def problem(self, line: int, complaint: Complaint) -> RuleProblem:
        message, fix = map(_printable, complaint)
        source_line = self.lines[line - 1].rstrip().expandtabs(4)
        return RuleProblem(self.file, line, message, fix, _printable(source_line))


@dataclass(frozen=True)
class CheckedRules:
    """A rule set under check, whose files parse. Parsing is slow, so each part is lazy."""

    rules: RuleSet

    @cached_property
    def own_rules(self) -> tuple[Rule, ...]:
        """The rules in the project's files, less those that an ejected file left unchanged."""
        return tuple(
            rule
            for file in self._edited_files
            for rule in _only_in(file, self.rules.files[file], self.rules.builtin.get(file, ""))
        )

    @cached_property
    def dropped_rules(self) -> tuple[Rule, ...]:
        """The built-in rules that an ejected file changed or left out."""
        return tuple(
            rule
            for file in self._edited_files
            for rule in _only_in(file, self.rules.builtin.get(file, ""), self.rules.files[file])
        )

    @cached_property
    def all_rules(self) -> tuple[Rule, ...]:
        return parse_rules(self.rules).rules

    @cached_property
    def internal(self) -> frozenset[Signature]:
        """The predicates of the built-in rules that are not public."""
        return frozenset(mentioned(*self.rules.ejectable.values()) - PUBLIC.keys())

    @cached_property
    def helpers(self) -> frozenset[Signature]:
        """The predicates that the project made up."""
        heads = {head for rule in self.own_rules for head in rule.heads}
        return frozenset(head for head in heads if head not in PUBLIC and head not in self.internal)

    def owns(self, rule: Rule) -> bool:
        return (rule.file, rule.source) in self._own_sources

    def problem(self, rule: Rule, complaint: Complaint, near: str = "") -> RuleProblem:
        """Places a complaint on the last line of `rule` with the word `near`, or on its first."""
        lines = [token.line for token in tokenize(rule.source) if token.text == near]
        return self.source(rule.file).problem(rule.line + max(lines, default=1) - 1, complaint)

    def source(self, file: str) -> RuleFile:
        texts = self.rules.project if file in self.rules.project else self.rules.builtin
        return RuleFile(file, texts[file])

    @cached_property
    def _own_sources(self) -> set[tuple[str, str]]:
        return {(rule.file, rule.source) for rule in self.own_rules}

    @cached_property
    def _edited_files(self) -> list[str]:
        builtin = self.rules.builtin
        return [file for file, text in self.rules.project.items() if text != builtin.get(file)]


def name_of(predicate: Signature) -> str:
    """A predicate's name as its author wrote it."""
    return as_written(predicate.predicate)


def _only_in(file: str, text: str, other_text: str) -> list[Rule]:
    """The rules in `text` that are not in `other_text`, whatever their layout."""
    rules = parse_file(file, text).rules
    others = {str(rule.tree) for rule in parse_file(file, other_text).rules}
    return [rule for rule in rules if not others or str(rule.tree) not in others]


def _printable(text: str) -> str:
    shown = "".join(c if c.isprintable() else "\ufffd" for c in text[:_LONGEST_TEXT])
    return f"{shown}..." if len(text) > _LONGEST_TEXT else shown

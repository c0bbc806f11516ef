"""What a rule set holds, as plain data: a project's files are parsed only in the worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from hypotree.asp import sandbox
from hypotree.asp.parsing import parse_file, parse_rules
from hypotree.asp.ruleset import RuleSet
from hypotree.asp.wording import Meaning
from hypotree.model.atoms import Signature


@dataclass(frozen=True)
class RuleEntry:
    file: str
    line: int
    name: str | None
    wording: str | None
    source: str
    heads: frozenset[Signature]
    is_builtin: bool
    """Also when an ejected file has left it as it was."""


@dataclass(frozen=True)
class Inventory:
    rules: tuple[RuleEntry, ...]
    """In the order of `parse_rules`."""
    meanings: Mapping[Signature, Meaning]


@lru_cache(maxsize=4)
def inventory(rules: RuleSet) -> Inventory:
    """`rules` must have been vetted."""
    return sandbox.limited(_inventory, rules)


def _inventory(rules: RuleSet) -> Inventory:
    builtin = {
        (file, rule.source)
        for file, text in rules.builtin.items()
        for rule in parse_file(file, text).rules
    }
    parsed = parse_rules(rules)
    entries = (
        RuleEntry(
            r.file, r.line, r.name, r.wording, r.source, r.heads, (r.file, r.source) in builtin
        )
        for r in parsed.rules
    )
    return Inventory(tuple(entries), parsed.meanings)

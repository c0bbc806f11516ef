"""Lists the rules in a rule set, for `rules list`, rule tests and the dashboard.

A project's files may be parsed only in the sandbox, and clingo's syntax trees cannot be sent back
from there. So the list is plain data.
"""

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
    """True also for a rule that an ejected file has left unchanged."""


@dataclass(frozen=True)
class Inventory:
    rules: tuple[RuleEntry, ...]
    """In the order of `parse_rules`."""
    meanings: Mapping[Signature, Meaning]


@lru_cache(maxsize=4)
def inventory(rules: RuleSet) -> Inventory:
    """Lists the rules and the predicates' meanings. `rules` must have passed `vetting.vet`."""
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

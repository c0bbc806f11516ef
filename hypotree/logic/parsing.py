"""Rule files as records: each rule with its place, its wording and its syntax tree.

Parse only text that has been checked: clingo obeys `#include` even here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from clingo import ast
from clingo.ast import AST, ASTType

from hypotree.logic.clauses import Clause, head_atom, read_clause
from hypotree.logic.ruleset import RuleSet
from hypotree.logic.term_text import Signature, signature
from hypotree.logic.wording import Label, Meaning, read_label, read_meaning


@dataclass(frozen=True, eq=False)
class Rule:
    file: str
    line: int
    name: str | None
    wording: str | None
    source: str
    tree: AST = field(repr=False)

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    @cached_property
    def heads(self) -> frozenset[Signature]:
        """One signature, unless the head is a pool such as `p(1; 2, 3)` or is not an atom."""
        return frozenset(signature(atom) for atom in map(head_atom, self._unpooled) if atom)

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """Read on first use, as it is the slow part and a proof needs only some of the rules."""
        return tuple(map(read_clause, self._unpooled)) if self.heads else ()

    @cached_property
    def _unpooled(self) -> Sequence[AST]:
        return self.tree.unpool() if ";" in self.source else [self.tree]


@dataclass(frozen=True)
class ParsedRules:
    rules: tuple[Rule, ...]
    meanings: Mapping[Signature, Meaning]


def parse_rules(rules: RuleSet) -> ParsedRules:
    """Every file of a rule set. Where two give a predicate a meaning, the later one wins."""
    files = [parse_file(name, text) for name, text in rules.files.items()]
    return ParsedRules(
        rules=tuple(rule for file in files for rule in file.rules),
        meanings={key: meaning for file in files for key, meaning in file.meanings.items()},
    )


@lru_cache(maxsize=128)
def parse_file(name: str, text: str) -> ParsedRules:
    statements: list[AST] = []
    ast.parse_string(text, statements.append)
    lines = text.encode().split(b"\n")  # clingo counts columns in bytes
    rules = []
    meanings = {}
    label = Label()
    for statement in statements:
        kind = statement.ast_type
        if kind == ASTType.Comment:
            comment = statement.value
            label = read_label(comment) or label
            if meaning := read_meaning(comment):
                meanings[meaning.signature] = meaning
        elif kind == ASTType.Rule:
            place = statement.location
            source = _excerpt(lines, place)
            rules.append(Rule(name, place.begin.line, label.name, label.wording, source, statement))
            label = Label()
    return ParsedRules(tuple(rules), meanings)


def _excerpt(lines: list[bytes], place: ast.Location) -> str:
    spanned = lines[place.begin.line - 1 : place.end.line]
    spanned[-1] = spanned[-1][: place.end.column - 1]
    spanned[0] = spanned[0][place.begin.column - 1 :]
    return "\n".join(line.decode().rstrip() for line in spanned)

"""Picks the rules for each solve: for `discount`, for a slice, and for a neighbourhood.

It reads only tokens, so it is safe on any text. Every line of a project keeps its number.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from hypotree.asp.lexer import TokenType, mentions_in, statements, tokenize
from hypotree.model.atoms import Signature
from hypotree.model.predicates import DISCOUNT, PUBLIC


class _Statement(NamedTuple):
    file: str
    start: int
    """Where the statement before it ends, so that its own comments are included."""
    end: int
    heads: frozenset[Signature]
    reads: frozenset[Signature]


def for_discounts(files: Mapping[str, str]) -> dict[str, str]:
    """The rules for `discount` with the helpers that they rest on, in the files that have any."""
    every = list(_statements(files))
    needed = _closure(every, {DISCOUNT})
    kept = {each.file for each in every if not each.heads.isdisjoint(needed)}
    dropped = [each for each in every if each.heads and each.heads.isdisjoint(needed)]
    return {file: _without(files[file], file, dropped) for file in files if file in kept}


def for_slices(files: Mapping[str, str]) -> dict[str, str]:
    """All rules but those that serve only `discount`."""
    every = list(_statements(files))
    early = _closure(every, {DISCOUNT})
    others = {read for each in every if each.heads.isdisjoint(early) for read in each.reads}
    only_early = early - _closure(every, others - PUBLIC.keys())
    dropped = [each for each in every if not each.heads.isdisjoint(only_early)]
    return {file: _without(text, file, dropped) for file, text in files.items()}


def _statements(files: Mapping[str, str]) -> Iterator[_Statement]:
    if not any(DISCOUNT.predicate in text for text in files.values()):
        return
    for file, text in files.items():
        start = 0
        for tokens in statements(text):
            found = [each for each in mentions_in(tokens) if not each.is_declaration]
            heads = frozenset(each.predicate for each in found if each.is_head)
            reads = frozenset(each.predicate for each in found if not each.is_head)
            yield _Statement(file, start, start := tokens[-1].end, heads, reads)


def _closure(every: Collection[_Statement], roots: set[Signature]) -> set[Signature]:
    found = set(roots)
    while True:
        reads = {read for each in every if not each.heads.isdisjoint(found) for read in each.reads}
        if not (new := reads - PUBLIC.keys() - found):
            return found
        found |= new


def _without(text: str, file: str, dropped: Collection[_Statement]) -> str:
    """Blanks the statements, but not the `%=` comments, which other rules may need."""
    for _, start, end, *_ in reversed([each for each in dropped if each.file == file]):
        part = text[start:end]
        meanings = {
            token.line: token.text
            for token in tokenize(part)
            if token.type is TokenType.COMMENT and re.match(r"%=.*$", token.text)
        }
        lines = (meanings.get(number, "") for number in range(1, part.count("\n") + 2))
        text = text[:start] + "\n".join(lines) + text[end:]
    return text


@lru_cache(maxsize=64)
def only_inside(text: str) -> str:
    """Built-in rules that do not fire if the node that their head starts with is `outside`."""
    rules = []
    for tokens in statements(text):
        rule = text[tokens[0].start : tokens[-1].end]
        subject = tokens[2] if tokens[0].type is TokenType.NAME and tokens[2:] else None
        if subject and subject.type is TokenType.VARIABLE and subject.text != "Question":
            rule = rule.replace(":-", f":- not outside({subject.text}),", 1)
        rules.append(rule)
    return "\n".join(rules)

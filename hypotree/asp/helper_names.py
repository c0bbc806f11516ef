"""Keeps a project's own helpers apart from built-in predicates of the same name.

Only the predicates of `model/predicates.py` are public. So a project may call a helper `out`, and
a release may add an internal `too_slow`, and neither changes what the other means: the helper
becomes `out'`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence

from hypotree.asp.lexer import (
    Token,
    TokenType,
    concluded,
    declared,
    mentioned,
    mentions,
    mentions_in,
    statements,
    tokenize,
)
from hypotree.asp.terms import split
from hypotree.asp.wording import read_meaning
from hypotree.model.atoms import Signature
from hypotree.model.predicates import DISCOUNT, NEW, PUBLIC, Kind

_PRIME = "'"
_NEW_NAMES = frozenset(name for name, _ in NEW)


def with_helpers_apart(builtin: Mapping[str, str], project: Mapping[str, str]) -> dict[str, str]:
    """The project's files with clashing helpers renamed. Every line keeps its number."""
    if not project:
        return {}
    # In an ejected file, a name goes on meaning what it meant in the original.
    inherited = {file: mentioned(builtin.get(file, "")) for file in project}
    helpers = {
        helper
        for file, text in project.items()
        for helper in (concluded(text) | declared(text)) - inherited[file]
    }
    helpers -= PUBLIC.keys() - NEW
    named_discount = {helper for helper in helpers if helper.predicate == DISCOUNT.predicate}
    if named_discount and _is_discount_the_hook(project, helpers):
        # With the wrong number of arguments, it is left for the check to point out.
        helpers -= named_discount
    clashing = helpers & mentioned(*builtin.values()) if helpers else set()
    clashing |= {helper for helper in helpers if helper.predicate in _NEW_NAMES}
    if not clashing:
        return dict(project)

    names = (name for name, _ in mentioned(*project.values()))
    suffix = _PRIME * (1 + max(len(name) - len(as_written(name)) for name in names))
    return {
        file: _with_suffix(text, clashing - inherited[file], suffix)
        for file, text in project.items()
    }


def _is_discount_the_hook(project: Mapping[str, str], helpers: set[Signature]) -> bool:
    """A helper of that name is read by some rule, is not about results, and uses nothing new."""
    read = {m.predicate for text in project.values() for m in mentions(text) if not m.is_head}
    every = (tokens for text in project.values() for tokens in statements(text))
    is_unread = DISCOUNT in helpers - read
    return is_unread or bool(read & NEW - helpers) or any(map(_discounts_a_result, every))


def _discounts_a_result(statement: Sequence[Token]) -> bool:
    """Whether it concludes `discount` of a variable that its body knows as a result's id."""
    if statement[0].text != DISCOUNT.predicate:
        return False

    def arguments_of(name: Token) -> Sequence[str]:
        return split("".join(token.text for token in statement if token.start >= name.start))[1]

    ids: list[str] = []
    for mention in mentions_in(statement):
        entry = PUBLIC.get(mention.predicate)
        if entry and Kind.READING in entry.kinds and not mention.is_head:
            ids += arguments_of(mention.name)[entry.kinds.index(Kind.READING) :][:1]
    return any(first in ids for first in arguments_of(statement[0])[:1])


def as_written(name: str) -> str:
    """A predicate's name as its author knows it."""
    return name.rstrip(_PRIME)


def _with_suffix(text: str, predicates: Collection[Signature], suffix: str) -> str:
    ends = sorted(set(_ends_of_names(text, predicates)))
    pieces = zip([0, *ends], [*ends, len(text)], strict=True)
    return suffix.join(text[start:end] for start, end in pieces)


def _ends_of_names(text: str, predicates: Collection[Signature]) -> Iterator[int]:
    yield from (mention.name.end for mention in mentions(text) if mention.predicate in predicates)
    for token in tokenize(text):
        meaning = read_meaning(token.text) if token.type is TokenType.COMMENT else None
        if meaning and meaning.signature in predicates:
            yield token.start + token.text.index(meaning.predicate) + len(meaning.predicate)

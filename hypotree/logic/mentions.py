"""Finds the predicates that a text mentions. It needs no clingo, so any text will do."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hypotree.logic.term_text import Signature
from hypotree.logic.tokens import ARITHMETIC, COMPARISONS, Token, TokenType, statements

_OPERATORS = ARITHMETIC | COMPARISONS


class Mention(NamedTuple):
    predicate: Signature
    name: Token
    is_head: bool = False
    is_declaration: bool = False
    """As in `#defined tag/2.`"""


@lru_cache(maxsize=128)
def mentions(text: str) -> tuple[Mention, ...]:
    """Every atom, and every `name/2`. A term such as the reason in `warn(N, out)` is neither."""
    return tuple(mention for statement in statements(text) for mention in _mentions(statement))


def mentioned(*texts: str) -> set[Signature]:
    return {mention.predicate for text in texts for mention in mentions(text)}


def concluded(text: str) -> set[Signature]:
    return {mention.predicate for mention in mentions(text) if mention.is_head}


def declared(text: str) -> set[Signature]:
    return {mention.predicate for mention in mentions(text) if mention.is_declaration}


def _mentions(statement: Sequence[Token]) -> Iterator[Mention]:
    texts = [token.text for token in statement]
    match texts:
        case ["#defined" | "#show", name, "/", arity, "."] if arity.isdecimal() and len(arity) < 4:
            yield Mention(Signature(name, int(arity)), statement[1], is_declaration=True)
            return
    index = 0
    while index < len(texts):
        token = statement[index]
        is_name = token.type is TokenType.NAME and token.text != "not"
        arities, end = _arguments(texts, index + 1 if is_name else index)
        end = max(end, index + 1)
        neighbours = texts[index - 1 : index] + texts[end : end + 1]
        if is_name and _OPERATORS.isdisjoint(neighbours):
            for arity_used in arities:
                yield Mention(Signature(token.text, arity_used), token, is_head=index == 0)
        index = end


def _arguments(texts: Sequence[str], start: int) -> tuple[list[int], int]:
    """The arities of the brackets that open at `start`, and where they end. `(1; 2, 3)` has two."""
    if start == len(texts) or texts[start] != "(":
        return [0], start
    arities = [0]
    depth = 0
    for index in range(start, len(texts)):
        text = texts[index]
        depth += (text == "(") - (text == ")")
        if not depth:
            return arities, index + 1
        if depth == 1 and text == ";":
            arities.append(0)
        elif index > start and (not arities[-1] or (depth == 1 and text == ",")):
            arities[-1] += 1
    return arities, len(texts)

"""Splits rule text into tokens and finds its predicates, without handing it to clingo.

clingo can crash on bad text, so this is what looks at a file first.
"""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from hypotree.asp.terms import LARGEST_INTEGER
from hypotree.model.atoms import Signature


class TokenType(StrEnum):
    NAME = auto()
    VARIABLE = auto()
    NUMBER = auto()
    STRING = auto()
    DIRECTIVE = auto()
    MARK = auto()
    COMMENT = auto()
    BROKEN_STRING = auto()
    """Not closed on its line, or with an escape that clingo does not know."""
    UNCLOSED_COMMENT = auto()
    DECIMAL = auto()
    """Such as `1.02` or `1e-4`. clingo cannot read one until it is quoted."""
    STRAY = auto()


class Token(NamedTuple):
    type: TokenType
    text: str
    start: int
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


ARITHMETIC = frozenset({"+", "-", "*", "**", "/", "\\", "^", "?", "&", "~", "|", ".."})
COMPARISONS = frozenset({"=", "==", "!=", "<>", "<", "<=", ">", ">="})
_OPERATORS = ARITHMETIC | COMPARISONS

_TOKEN = re.compile(
    r"""
      (?P<comment>       %[^\n]* )
    | (?P<name>          [_']*+[a-z][A-Za-z0-9_']* )
    | (?P<variable>      [_']*+[A-Z][A-Za-z0-9_']* | _(?![_']) )
    | (?P<decimal>       [0-9]++ (?: \.[0-9]+ (?:[eE][-+]?[0-9]+)? | [eE][-+]?[0-9]+ ) )
    | (?P<number>        0x[0-9A-Fa-f]+ | 0o[0-7]+ | 0b[01]+ | [0-9]+ )
    | (?P<string>        "(?:[^"\\\n]|\\["\\n])*+" )
    | (?P<broken_string> "(?:[^"\\\n]|\\.)*+"? )
    | (?P<directive>     \#[A-Za-z0-9_]* )
    | (?P<mark>          :- | :~ | \.\. | \*\* | [=!<>]= | <> | [-+*/\\^?&~|=<>.,;:(){}\[\]@] )
    | (?P<stray>         [_']+ | [^ \t\r\n] )
    """,
    re.VERBOSE,
)
# Block comments nest, and inside one a lone % still hides the rest of its line.
_IN_BLOCK_COMMENT = re.compile(r"%\*|\*%|%[^\n]*")
_NESTING = {"%*": 1, "*%": -1}


def tokenize(text: str) -> Iterator[Token]:
    position = previous_start = 0
    line = 1
    while match := _TOKEN.search(text, position):
        start, position = match.span()
        token_type = TokenType(str(match.lastgroup))
        if text.startswith("%*", start):
            token_type, position = _block_comment(text, start)
        line += text.count("\n", previous_start, start)
        previous_start = start
        yield Token(token_type, text[start:position], start, line)


def statements(text: str) -> Iterator[list[Token]]:
    """The tokens up to and with each full stop, then any that are left. Comments are left out."""
    statement: list[Token] = []
    for token in tokenize(text):
        if token.type is not TokenType.COMMENT:
            statement.append(token)
        if token.text == ".":
            yield statement
            statement = []
    if statement:
        yield statement


class Mention(NamedTuple):
    """A place where the text names a predicate."""

    predicate: Signature
    name: Token
    is_head: bool = False
    is_declaration: bool = False
    """As in `#defined tag/2.`"""


@lru_cache(maxsize=128)
def mentions(text: str) -> tuple[Mention, ...]:
    """Finds every atom and every `name/2`. A term such as `out` in `warn(N, out)` is neither."""
    return tuple(mention for statement in statements(text) for mention in mentions_in(statement))


def mentioned(*texts: str) -> set[Signature]:
    """The predicates that `texts` name anywhere."""
    return {mention.predicate for text in texts for mention in mentions(text)}


def concluded(text: str) -> set[Signature]:
    """The predicates that the rules in `text` conclude."""
    return {mention.predicate for mention in mentions(text) if mention.is_head}


def declared(text: str) -> set[Signature]:
    """The predicates that `text` lists with `#defined` or `#show`."""
    return {mention.predicate for mention in mentions(text) if mention.is_declaration}


def _block_comment(text: str, start: int) -> tuple[TokenType, int]:
    depth = 0
    for match in _IN_BLOCK_COMMENT.finditer(text, start):
        depth += _NESTING.get(match[0], 0)
        if not depth:
            return TokenType.COMMENT, match.end()
    return TokenType.UNCLOSED_COMMENT, len(text)


def mentions_in(statement: Sequence[Token]) -> Iterator[Mention]:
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
        if is_name and _OPERATORS.isdisjoint(neighbours) and neighbours[:1] != ["@"]:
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


DECIMAL_CALL = "@decimal("
_QUOTED_DECIMAL = re.compile(r'"(?:[^"\\]|\\.)*"|@decimal\("([^"]*)"\)')


def is_beyond_clingo(token: Token) -> bool:
    """Whether a token is a number that clingo's integers cannot hold."""
    if token.type is TokenType.NUMBER:
        text = token.text  # Python refuses to convert thousands of digits.
        return len(text) > 40 or int(text, 10 if text.isdigit() else 0) > LARGEST_INTEGER
    return token.type is TokenType.DECIMAL


@lru_cache(maxsize=128)
def quote_decimals(text: str) -> str:
    """`1.02` becomes `@decimal("1.02")`, which clingo can parse."""
    for token in reversed(list(filter(is_beyond_clingo, tokenize(text)))):
        text = f'{text[: token.start]}{DECIMAL_CALL}"{token.text}"){text[token.end :]}'
    return text


def unquote_decimals(text: str) -> str:
    return _QUOTED_DECIMAL.sub(lambda found: found[1] or found[0], text)


def texts_mentioned(text: str) -> Iterator[str]:
    """The string in each `mentions(Id, "text")`, with its quotes."""
    for tokens in statements(text) if "mentions" in text else ():
        for name, _, _, _, string in zip(*(tokens[at:] for at in range(5)), strict=False):
            if name.text == "mentions" and string.type is TokenType.STRING:
                yield string.text

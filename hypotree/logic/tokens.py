"""Splits any text as clingo's lexer would, without handing it to clingo."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import NamedTuple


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
    """clingo would take its point for a full stop."""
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

_TOKEN = re.compile(
    r"""
      (?P<comment>       %[^\n]* )
    | (?P<name>          [_']*+[a-z][A-Za-z0-9_']* )
    | (?P<variable>      [_']*+[A-Z][A-Za-z0-9_']* | _(?![_']) )
    | (?P<decimal>       [0-9]++\.[0-9]+ )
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


def _block_comment(text: str, start: int) -> tuple[TokenType, int]:
    depth = 0
    for match in _IN_BLOCK_COMMENT.finditer(text, start):
        depth += _NESTING.get(match[0], 0)
        if not depth:
            return TokenType.COMMENT, match.end()
    return TokenType.UNCLOSED_COMMENT, len(text)

"""Says in plain words why clingo cannot parse a file. The text must have passed screening."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from clingo import ast

from hypotree.asp.checking.project import Complaint, RuleFile
from hypotree.asp.lexer import Token, TokenType, is_beyond_clingo, statements, tokenize
from hypotree.model.rule_problems import RuleProblem

RULE_SHAPE = "A rule reads: conclusion :- condition, condition."

_PLACE = re.compile(r"<string>:(\d+):(\d+)")
_CLOSING = {"(": ")", "{": "}"}
_WORDS = {TokenType.NAME, TokenType.VARIABLE, TokenType.NUMBER, TokenType.DECIMAL, TokenType.STRING}

_NO_FULL_STOP = Complaint("This rule does not end with a full stop.", "Add a . at its end.")

_FOR_AND = "Join conditions with a comma."
_FOR_OR = "Write one rule for each case, with the same conclusion."
_HABITS = {
    "=<": "Write <= for 'at most'.",
    "=>": "Write >= for 'at least'. For 'if', write conclusion :- conditions.",
    "->": "Put the conclusion first: conclusion :- conditions.",
    "\\=": "Write != for 'is not'.",
    "\\+": "Write not, as in: not dead(N).",
    ":=": "Write :- between a conclusion and its conditions, and = to compare.",
    "//": "Start a comment with %.",
    "/*": "Start a comment with %.",
    "&&": _FOR_AND,
    "||": _FOR_OR,
    "and": _FOR_AND,
    "or": _FOR_OR,
    "if": "Write :- between a conclusion and its conditions.",
    "is": "Write = to compare or to name a value.",
    "[": "There are no lists. Write one fact for each item.",
}


def syntax_errors(source: RuleFile) -> list[RuleProblem]:
    """The first syntax error, if there is one. clingo's later errors mostly follow from it."""
    place = _first_error(source)
    if place is None:
        return []
    statement, index = _statement_at(source.text, place)
    return [source.problem(*next(_possible_causes(source.text, statement, index)))]


def _first_error(source: RuleFile) -> int | None:
    """The offset in the text at which clingo's parser first fails."""
    messages: list[str] = []
    text = source.text
    for token in filter(is_beyond_clingo, tokenize(text)):  # A stand-in keeps every column.
        text = f"{text[: token.start]}{'0':<{len(token.text)}}{text[token.end :]}"
    with suppress(RuntimeError):
        ast.parse_string(text, lambda _: None, logger=lambda _, text: messages.append(text))
        return None
    place = _PLACE.search("".join(messages))
    line, column = map(int, place.groups()) if place else (1, 1)
    if line > len(source.lines):
        return len(source.text)
    before = source.lines[line - 1].encode()[: column - 1]  # clingo counts columns in bytes
    return sum(len(text) + 1 for text in source.lines[: line - 1]) + len(before.decode())


def _statement_at(text: str, offset: int) -> tuple[Sequence[Token], int]:
    """The statement at `offset`, and the index of the token there (past the last at the end)."""
    statement: list[Token] = []
    for statement in statements(text):
        for index, token in enumerate(statement):
            if token.end > offset:
                return statement, index
    return statement, len(statement)


def _possible_causes(
    text: str, statement: Sequence[Token], index: int
) -> Iterator[tuple[int, Complaint]]:
    """Possible causes of an error at token `index`, each with its line, the likeliest first."""
    read = statement[:index]
    if index == len(statement):
        yield from _missing_bracket(read, "")
        yield read[-1].line, _NO_FULL_STOP
        return
    token = statement[index]
    yield from ((token.line, slip) for slip in _foreign_habits(text, read, token))
    if token.text in {".", ":-", *_CLOSING.values()}:
        yield from _missing_bracket(read, token.text)
    if read:
        yield from _missing_punctuation(read, token, statement[index + 1 :])
    yield token.line, Complaint(f"`{token.text}` was not expected here.", RULE_SHAPE)


def _foreign_habits(text: str, read: Sequence[Token], token: Token) -> Iterator[Complaint]:
    """Recognises habits from other languages, such as `&&` for a comma."""
    pairs = (text[start : start + 2] for start in (token.start - 1, token.start))
    for written in (token.text.lower(), *pairs):
        if written in _HABITS:
            yield Complaint(f"`{written}` is not part of the rule language.", _HABITS[written])
    if read and read[-1].type is TokenType.VARIABLE and token.text == "(":
        name = read[-1].text
        yield Complaint(
            f"`{name}` starts with a capital, which makes it a variable.",
            f"Write the name of a predicate in lower case: {name.lower()}(...).",
        )
    if read and read[-1].text == "not" and token.text != "not":
        yield Complaint("`not` takes a single condition.", "Write it bare, as in: not dead(N).")


def _missing_punctuation(
    read: Sequence[Token], token: Token, rest: Sequence[Token]
) -> Iterator[tuple[int, Complaint]]:
    last = read[-1]
    if last.text == "," and token.text in {".", ")", ","}:
        yield last.line, Complaint("Nothing follows this comma.", "Remove it.")
    elif token.text == ":-" and any(earlier.text == ":-" for earlier in read):
        fix = "End each rule with a full stop, and join its conditions with commas."
        yield token.line, Complaint("This rule has a second `:-`.", fix)
    elif token.type in _WORDS and (last.type in _WORDS or last.text in _CLOSING.values()):
        in_body = any(earlier.text == ":-" for earlier in read)
        starts_rule = not in_body or any(later.text == ":-" for later in rest)
        if starts_rule and token.line > last.line and not _unclosed(read):
            yield last.line, _NO_FULL_STOP
        fix = "Add a comma between them. Text with spaces goes in double quotes."
        yield last.line, Complaint(f"Nothing joins `{last.text}` to `{token.text}`.", fix)


def _missing_bracket(read: Sequence[Token], following: str) -> Iterator[tuple[int, Complaint]]:
    if (bracket := _unclosed(read)) and following != _CLOSING[bracket.text]:
        fix = f"Add the missing `{_CLOSING[bracket.text]}`."
        yield bracket.line, Complaint(f"A `{bracket.text}` is never closed.", fix)


def _unclosed(tokens: Sequence[Token]) -> Token | None:
    opened = []
    for token in tokens:
        if token.text in _CLOSING:
            opened.append(token)
        elif token.text in _CLOSING.values() and opened:
            opened.pop()
    return opened[-1] if opened else None

"""Refuses what clingo must never see. It is safe on any text, as it does not call clingo.

Even clingo's parser reads other files when asked, and dies on a curly quote or a deep term.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from hypotree.asp.checking.project import Complaint, RuleFile
from hypotree.asp.lexer import ARITHMETIC, Token, TokenType, is_beyond_clingo, statements
from hypotree.asp.terms import number_in
from hypotree.model.rule_problems import RuleProblem

_MOST_PROBLEMS = 50
_DEEPEST_BRACKETS = 30
_MOST_OPERATORS = 100
_MOST_EXPANSIONS = 2000

_RESERVED_PREFIXES = ("_proof", "_rule", "_query", "_why")
# clingo stops reading at a NUL, and half a surrogate pair cannot be encoded for it.
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
_CURLY_QUOTES = "“”„‘’«»"

_AGGREGATES = {"#count", "#sum", "#min", "#max"}
_CONSTANTS = {"#true", "#false", "#inf", "#infimum", "#sup", "#supremum"}
_ALLOWED_DIRECTIVES = {"#defined", *_AGGREGATES, *_CONSTANTS}
_NO_CODE = "Work the value out beforehand, and record it as a metric, a tag or a parameter."
_NO_OPTIMISING = "To have a node tried first, conclude prefer(Node, Why)."
_INSTEAD_OF = {
    "#include": "Put the other file in the rules folder: every file there is read.",
    "#script": _NO_CODE,
    "@": f"The only function is @version(Text). {_NO_CODE}",
    "#program": "Remove it: all rules belong to one program.",
    "#show": "Remove it. To have something reported, conclude warn(Node, Why).",
    "#const": "State a fact, such as limit(200), and read it in a rule with limit(Limit).",
    "#external": "State a fact, or put a tag on a node and read it with tag(Node, Tag).",
    **dict.fromkeys(["#minimize", "#minimise", "#maximize", "#maximise", ":~"], _NO_OPTIMISING),
    **dict.fromkeys(["#heuristic", "#project", "#edge", "#theory"], "Remove it."),
}


def screen(file: str, text: str) -> list[RuleProblem]:
    """A file's problems, at most one a line, as the first tends to cause the others."""
    first_on_line: dict[int, Complaint] = {}
    for line, complaint in islice(_complaints(text), _MOST_PROBLEMS):
        first_on_line.setdefault(line, complaint)
    source = RuleFile(file, text)
    return [source.problem(*found) for found in sorted(first_on_line.items())]


def _complaints(text: str) -> Iterator[tuple[int, Complaint]]:
    if unreadable := _UNREADABLE.search(text):
        line = text.count("\n", 0, unreadable.start()) + 1
        yield line, Complaint("This is not plain text.", "Save the file as UTF-8.")
        return
    for statement in statements(text):
        for token, after in zip(statement, [*statement[1:], statement[-1]], strict=True):
            if (token.text, after.text) == ("@", "version"):
                continue
            if complaint := _about_token(token):
                yield token.line, complaint
            if token.text == "#script":
                return  # What follows is in another language.
        if excess := _excess(statement):
            message = f"This rule {excess}."
            yield statement[0].line, Complaint(message, "Split it into several simpler rules.")


def _about_token(token: Token) -> Complaint | None:
    text = token.text
    if text in _INSTEAD_OF:
        return Complaint(f"`{text}` is not allowed in a rule file.", _INSTEAD_OF[text])
    match token.type:
        case TokenType.DIRECTIVE if text not in _ALLOWED_DIRECTIVES:
            return Complaint(
                f"`{text}` means nothing in a rule file.",
                "Start a comment with %. The aggregates are #count, #sum, #min and #max.",
            )
        case TokenType.NAME if text.startswith(_RESERVED_PREFIXES):
            return Complaint(
                f"The name `{text}` is reserved for hypotree's own use.",
                "Drop the underscore at its start.",
            )
        case TokenType.NAME | TokenType.VARIABLE | TokenType.STRAY if text.startswith("'"):
            return Complaint("Single quotes do not make a string.", 'Use double quotes: "gpu".')
        case TokenType.NUMBER | TokenType.DECIMAL if (
            is_beyond_clingo(token) and number_in(text) is None
        ):
            return Complaint(
                f"The number {text[:30]} is too large, or cannot be read.",
                "Write it in decimal digits, with an exponent of at most three digits.",
            )
        case TokenType.BROKEN_STRING:
            return _about_broken_string(text)
        case TokenType.UNCLOSED_COMMENT:
            return Complaint(
                "The comment that starts with %* is never closed.",
                "End it with *%, on a line that has no other % before it.",
            )
        case TokenType.STRAY:
            return _about_stray(text[0])
    return None


def _about_broken_string(text: str) -> Complaint:
    if "\\" in re.sub(r'\\["\\n]', "", text):
        return Complaint(
            r"In a string, a backslash can only start \", \\ or \n.",
            r"For a backslash itself, write \\.",
        )
    return Complaint("This string is never closed.", 'End it with a straight " on the same line.')


def _about_stray(character: str) -> Complaint:
    if character in _CURLY_QUOTES:
        return Complaint(f"{character} is a curly quote.", 'Use straight double quotes: "gpu".')
    if character == "`":
        return Complaint("A backtick means nothing here.", "Delete the Markdown fence or quotes.")
    if character == "!":
        return Complaint("`!` means nothing by itself.", "Write not dead(N), or A != B.")
    if not character.isprintable():
        name = unicodedata.name(character, "control character").lower()
        return Complaint(
            f"There is an invisible character here: {name} (U+{ord(character):04X}).",
            "Delete it, or type the line again with ordinary spaces.",
        )
    return Complaint(
        f"`{character}` cannot be used here.",
        "Names are made of a-z, A-Z, digits and _. Put any other text in double quotes.",
    )


def _excess(statement: Sequence[Token]) -> str | None:
    """How a statement is too large to parse safely, in words. None if it is not."""
    if sum(token.text in ARITHMETIC for token in statement) > _MOST_OPERATORS:
        return f"has more than {_MOST_OPERATORS} arithmetic signs"
    # p(1;2) stands for two rules, and p((1;2),(3;4)) for four. For each open bracket, count
    # those that its finished alternatives stand for, and those of the current one.
    enclosing: list[tuple[int, int]] = []
    finished, current = 0, 1
    for token in statement:
        if token.text == "(":
            enclosing.append((finished, current))
            finished, current = 0, 1
        elif token.text == ";" and enclosing:
            finished, current = finished + current, 1
        elif token.text == ")" and enclosing:
            inside = finished + current
            finished, current = enclosing.pop()
            current *= inside
        if len(enclosing) > _DEEPEST_BRACKETS:
            return f"has brackets more than {_DEEPEST_BRACKETS} deep"
        if finished + current > _MOST_EXPANSIONS:
            return f"has so many `;` that it stands for more than {_MOST_EXPANSIONS} rules"
    return None

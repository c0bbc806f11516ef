"""Turns Python values into clingo terms, and takes printed terms apart.

Reading the printed text is far faster than asking clingo for each part.
"""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from itertools import count

from hypotree.model.atoms import Signature

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
_NEEDS_ESCAPE = re.compile(r'[\\"\n]')

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_PUNCTUATION = re.compile(rf"{_STRING}|[(),]")
_FLAT_ARGUMENT = re.compile(rf"{_STRING}|[^,)]+")
_WORD = re.compile(rf"{_STRING}|[\w']+")
_VARIABLE = re.compile(r"[_']*[A-Z]")
_INTEGER = re.compile(r"-?[0-9]+")
_ESCAPE = re.compile(r"\\(.)")

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?|-?\d+/[1-9]\d*", re.ASCII)
_LONGEST_NUMBER = 4000

ANONYMOUS = "_"
LARGEST_INTEGER = 2**31 - 1


def quote(text: str) -> str:
    """`text` as a clingo string, in which only backslashes, quotes and line breaks have escapes."""
    return f'"{text.translate(_ESCAPES) if _NEEDS_ESCAPE.search(text) else text}"'


def split(term: str) -> tuple[str, tuple[str, ...]]:
    """The name and the arguments of `f(a,g(b))`."""
    name, _, inside = term.partition("(")
    if "(" not in inside:
        return name, tuple(_FLAT_ARGUMENT.findall(inside))
    arguments = []
    start = depth = 0
    for match in _PUNCTUATION.finditer(inside):
        mark = match[0]
        if mark == "(":
            depth += 1
        elif mark == ")" and depth:
            depth -= 1
        elif mark in {",", ")"} and not depth:
            if argument := inside[start : match.start()]:
                arguments.append(argument)
            start = match.end()
    return name, tuple(arguments)


def signature(atom: str) -> Signature:
    predicate, arguments = split(atom)
    return Signature(predicate, len(arguments))


def value(term: str) -> str | int:
    """A term as a Python value: a string or a number as itself, and anything else as its text."""
    if term.startswith('"'):
        text = term[1:-1]
        return _ESCAPE.sub(_unescape, text) if "\\" in text else text
    return int(term) if _INTEGER.fullmatch(term) else term


def _unescape(escape: re.Match[str]) -> str:
    return "\n" if escape[1] == "n" else escape[1]


def variables(*texts: str) -> list[str]:
    """The named variables in `texts`, each once, in order of appearance."""
    words = dict.fromkeys(word for text in texts for word in _WORD.findall(text))
    return [word for word in words if _VARIABLE.match(word)]


def replace_word(text: str, word: str, replacement: Callable[[], str]) -> str:
    """Replaces a variable or a constant, but not the same letters in a string or a name."""
    if word not in text:
        return text
    return _WORD.sub(lambda match: replacement() if match[0] == word else match[0], text)


def name_anonymous(text: str, tag: int = 0) -> str:
    """`text` with a variable of its own for each `_`. Different tags give different variables."""
    numbers = count()
    return replace_word(text, ANONYMOUS, lambda: f"_Any{tag}_{next(numbers)}")


@lru_cache(maxsize=1 << 14)
def number_in(text: str) -> Fraction | None:
    """The number that a text spells, such as `1.5`, `3e-05` or `1/3`."""
    return Fraction(text) if len(text) < _LONGEST_NUMBER and _NUMBER.fullmatch(text) else None


def spell(number: Fraction) -> str:
    """The one spelling of a number. A decimal that a float can hold is spelt as JSON spells it."""
    top, bottom = number.numerator, number.denominator
    if bottom == 1:
        return str(top)
    if 10 ** bottom.bit_length() % bottom:
        return f"{top}/{bottom}"
    with localcontext(prec=top.bit_length() + bottom.bit_length()):
        exact = Decimal(top) / bottom
    shortest = repr(float(exact))
    return shortest if Decimal(shortest) == exact else f"{exact:f}"


def number_term(number: Fraction) -> str:
    """A number as a term: an integer if clingo has it, and else a string."""
    is_small = number.denominator == 1 and abs(number) <= LARGEST_INTEGER
    return str(number) if is_small else f'"{spell(number)}"'


def with_values(text: str, terms: Mapping[str, str]) -> str:
    """`text` with its variables filled in, and numbers without their quotes."""

    def shown(word: re.Match[str]) -> str:
        term = terms.get(word[0], word[0])
        return (
            term[1:-1]
            if word[0] in terms and number_in(term[1:-1]) is not None and term[0] == '"'
            else term
        )

    return _WORD.sub(shown, text)


def integer_in(text: str) -> int | None:
    """The integer that a text spells, if clingo can hold it. `007` is a name, and no number."""
    whole = re.fullmatch(r"(0|-?[1-9][0-9]{0,9})(?:\.0+)?", text)
    return int(whole[1]) if whole and abs(int(whole[1])) <= LARGEST_INTEGER else None

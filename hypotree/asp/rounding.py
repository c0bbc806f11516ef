"""Shortens numbers for sentences, as in `≈96.571`. Rules and queries keep the exact ones."""

import re
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from fractions import Fraction

from hypotree.asp.terms import number_in

_DIGITS = 5
_MOST_EXACT_DIGITS = 10
_MOST_DIGITS = 40
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_NUMERAL = re.compile(r"-?\d+(?:/\d+|(?:\.\d+)?(?:[eE][-+]?\d+)?)")


@dataclass
class Rounding:
    """Only what was measured or worked out is rounded: a tag such as `24/7` is no fraction."""

    numbers: set[str] = field(default_factory=set)
    """Their exact spellings."""

    def of_text(self, text: str) -> str:
        """`text`, which is a term or holds some, with its long numbers rounded."""
        return self.of_terms({"": text})[""]

    def of_terms(self, terms: Mapping[str, str], sentence: str = "") -> dict[str, str]:
        """The terms that will stand in `sentence`, with enough digits to tell its numbers apart."""

        def shown(string: re.Match[str]) -> str:
            if not is_long(text := string[0][1:-1]) or text not in self.numbers:
                return string[0]
            numerals = _NUMERAL.findall(" ".join([sentence, *terms.values()]))
            beside = {number for each in numerals if (number := number_in(each)) is not None}
            return _rounded(Fraction(text), beside)

        return {name: _STRING.sub(shown, term) for name, term in terms.items()}


def is_long(spelling: str) -> bool:
    """Whether a number has no short exact decimal. A whole number is never rounded."""
    digits = spelling.partition("e")[0].replace(".", "").lstrip("-0")
    return "/" in spelling or ("." in spelling and len(digits) > _MOST_EXACT_DIGITS)


def _rounded(number: Fraction, beside: Set[Fraction]) -> str:
    others = beside - {number}
    digits = max(_DIGITS, len(str(abs(int(number)))))
    while digits < _MOST_DIGITS and _to(digits, number) in {_to(digits, each) for each in others}:
        digits += 1
    return f"≈{_to(digits, number):g}"


def _to(digits: int, number: Fraction) -> Decimal:
    with localcontext(prec=digits):
        return Decimal(number.numerator) / number.denominator

"""Exact numbers as clingo terms, and the pure functions with which rules compute on them.

clingo has only 32-bit integers. Any other number is a string in one fixed spelling, such as "1.5",
"3e-05" or "1/3", so that equal numbers are equal terms. `asp/lowering.py` rewrites a project's
arithmetic into calls of `Functions`, which is the only Python that rule text can reach.
"""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal, localcontext
from fractions import Fraction
from functools import lru_cache
from typing import Any

from clingo import Function, Infimum, Number, String, Supremum, Symbol, SymbolType, Tuple_

from hypotree.asp.rounding import Rounding, is_long
from hypotree.asp.terms import LARGEST_INTEGER, integer_in, number_in, spell

QUERY_FILE = "<query>"
LIMBS = 12
"""A sum is taken in this many parts of four digits, each of which fits in clingo's integers."""
_LIMB = 10_000
_MOST_BITS = 20_000
_MOST_WARNINGS = 3
_MOST_RULES_WARNED_OF = 10
_UNDEFINED: list[Symbol] = []
_VERSION = re.compile(r"\s*[vV]?(\d{1,12}(?:\.\d{1,12})*)[-._]?([\w.+-]*)\s*", re.ASCII)
_AFTER_RELEASE = ("post", "+")

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


class InexactError(ArithmeticError):
    """A result cannot be given exactly, so the rules must stop and not give a wrong one."""


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    size = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
    if size * abs(exponent) > _MOST_BITS:
        raise InexactError("a power is too large")
    return base ** _whole(exponent)


def _whole(number: Fraction) -> int:
    if number.denominator != 1:
        raise ValueError
    return number.numerator


_OPERATIONS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": _power,
    "\\": lambda a, b: a - b * math.trunc(a / b),
    "whole /": lambda a, b: math.trunc(a / b),
    "&": lambda a, b: _whole(a) & _whole(b),
    "?": lambda a, b: _whole(a) | _whole(b),
    "^": lambda a, b: _whole(a) ^ _whole(b),
    "abs": lambda _, b: abs(b),
}


class Functions:
    """What `@name(...)` calls in a rule. An empty list means that there is no such value.

    `place` is the rule's file and line, for warnings.
    """

    def __init__(self) -> None:
        self._warnings: dict[str, str] = {}
        self.rounding = Rounding()
        self.last_fault = ""
        """Why the latest call that had no value had none."""

    def holds(
        self, written: Symbol, sign: Symbol, left: Symbol, right: Symbol, place: Symbol
    ) -> Symbol:
        """1 if the comparison holds, and else 0. `written` is its text, for proofs and warnings."""
        compare = _ORDERINGS[sign.string]
        (kind, one), (other_kind, other) = _ranked(left), _ranked(right)
        if kind == other_kind:
            return Number(compare(one, other))
        if sign.string in ("=", "!=") or {left, right} & {Infimum, Supremum}:
            return Number(compare(left, right))
        fault = (
            f"the {kind} {self._shown(left)} cannot be ordered against "
            f"the {other_kind} {self._shown(right)}"
        )
        self._warn(place, fault, f"`{written.string or sign.string}` is taken as false")
        return Number(0)

    def calc(
        self, sign: Symbol, left: Symbol, right: Symbol, place: Symbol
    ) -> Symbol | list[Symbol]:
        one, other = _number(left), _number(right)
        try:
            if one is None or other is None:
                raise ValueError
            return self._result(Fraction(_OPERATIONS[sign.string](one, other)))
        except ZeroDivisionError:
            fault = "divides by zero"
        except ValueError:
            fault = "computes with text" if None in (one, other) else "has no exact value"
        # `V / 1 = V` is how a rule of release 1.0 asks whether V is a number.
        if sign.string != "whole /" or other != 1:
            shown = operation(sign.string, self._shown(left), self._shown(right))
            self._warn(place, f"{shown} {fault}")
        return _UNDEFINED

    def decimal(self, text: Symbol) -> Symbol:
        """A literal. Screening has checked it."""
        number = _number(text)
        assert number is not None
        return _term(number)

    def cell(self, term: Symbol) -> Symbol:
        """A text as a table would hold it."""
        whole = integer_in(term.string) if term.type is SymbolType.String else None
        return term if whole is None else Number(whole)

    def respelt(self, term: Symbol) -> Symbol | list[Symbol]:
        """A number in its one spelling. `007` is a name, and has none."""
        if term.type is SymbolType.String and re.match(r"0\d", term.string):
            return _UNDEFINED
        number = _number(term)
        return _UNDEFINED if number is None or _is_huge(number) else _term(number)

    def missed(self, key: Symbol, cell: Symbol, place: Symbol) -> list[Symbol]:
        self._warn(
            place,
            f"{key} and the table's {cell} are one number, but are not written alike",
            "they do not match. To match by value, use two variables and `A - B = 0`",
        )
        return _UNDEFINED

    def version(self, term: Symbol, place: Symbol) -> Symbol | list[Symbol]:
        found = _VERSION.fullmatch(term.string if term.type is SymbolType.String else str(term))
        if not found:
            self._warn(place, f"{term} is not a version")
            return _UNDEFINED
        release = re.sub(r"(\.0)+$", "", ".".join(str(int(n)) for n in found[1].split(".")))
        return Function("version", [String(release + (found[2] and f"-{found[2].lower()}"))])

    def whole(self, upwards: Symbol, term: Symbol, place: Symbol) -> Symbol | list[Symbol]:
        """The integer that a count can be compared with in place of `term`."""
        if (number := _number(term)) is None:
            if term in (Infimum, Supremum):
                return term
            self._warn(place, f"{term} is not a number", "a count is neither above nor below it")
            return _UNDEFINED
        rounded = math.ceil(number) if upwards.number else math.floor(number)
        return Number(max(-LARGEST_INTEGER, min(LARGEST_INTEGER, rounded)))

    def key(self, term: Symbol, spelling: Symbol) -> Symbol:
        """A term that clingo orders as `term`'s value. With `spelling` 1, `term` is kept as is."""
        if term in (Infimum, Supremum):
            return term
        kind, rank = _ranked(term)
        if isinstance(rank, Fraction):
            term, rank = term if spelling.number else _term(rank), _sortable(rank)
        return Function(
            "_key", [String(kind), String(rank) if isinstance(rank, str) else rank, term]
        )

    def extreme(
        self, wanted: Symbol, least: Symbol, greatest: Symbol, place: Symbol
    ) -> Symbol | list[Symbol]:
        """The term in the key `wanted`, unless the two ends are of kinds that have no order."""
        if wanted in (Infimum, Supremum):
            return wanted
        ends = [end.arguments for end in (least, greatest) if end not in (Infimum, Supremum)]
        if ends[0][0] == ends[-1][0]:
            return wanted.arguments[2]
        fault = f"{self._shown(ends[0][2])} and {self._shown(ends[-1][2])} have no order"
        self._warn(place, fault, "there is no least or greatest")
        return _UNDEFINED

    def small(self, weight: Symbol) -> Symbol:
        """A term of a sum that clingo takes itself."""
        if (number := _number(weight)) and (number.denominator != 1 or number > _LIMB**2):
            raise InexactError(f"#sum+ over conclusions cannot add {weight}. Use #sum")
        return _term(number) if number else weight

    def places(self, weight: Symbol, place: Symbol) -> Symbol | list[Symbol]:
        """How many decimal places a term of a sum has. Trailing zeros make it negative."""
        if (number := _number(weight)) is None:
            self._warn(place, f"{weight} is not a number", "a sum leaves it out")
        if not number:
            return _UNDEFINED
        if "/" in (text := spell(number)):
            raise InexactError(f"a sum holds {text}, which is no decimal. Divide after the sum")
        _, digits, exponent = Decimal(text).as_tuple()
        zeros = len(digits) - len("".join(map(str, digits)).rstrip("0"))
        return Number(-int(exponent) - zeros)

    def limb(self, weight: Symbol, places: Symbol, index: Symbol) -> Symbol:
        number = _number(weight)
        if not number or places.type is not SymbolType.Number:
            return Number(0)
        scaled = abs(int(number * Fraction(10) ** places.number))
        if scaled >= _LIMB**LIMBS:
            raise InexactError(f"the terms of a sum span more than {4 * LIMBS} digits")
        return Number(scaled // _LIMB**index.number % _LIMB * (1 if number > 0 else -1))

    def total(self, count: Symbol, places: Symbol, *limbs: Symbol) -> Symbol:
        if count.number > LARGEST_INTEGER // _LIMB:
            raise InexactError(f"a sum has more than {LARGEST_INTEGER // _LIMB:,} terms")
        if places.type is not SymbolType.Number:
            return Number(0)
        scaled = sum(limb.number * _LIMB**index for index, limb in enumerate(limbs))
        return self._result(scaled / Fraction(10) ** places.number)

    def _result(self, number: Fraction) -> Symbol:
        term = _term(number)
        if number.denominator != 1 and is_long(term.string):
            self.rounding.numbers.add(term.string)
        return term

    def _shown(self, term: Symbol) -> str:
        shown = self.rounding.of_text(str(term))
        return shown if _number(term) is None else shown.strip('"')

    def _warn(
        self, place: Symbol, fault: str, effect: str = "the rule does not apply there"
    ) -> None:
        self.last_fault = fault
        where = "In the query," if place.string.startswith(QUERY_FILE) else f"{place.string}:"
        # One noisy rule must not crowd out the others.
        is_first = where not in self._warnings.values()
        if len(self._warnings) < (_MOST_RULES_WARNED_OF if is_first else _MOST_WARNINGS):
            self._warnings[f"{where} {fault}, so {effect}."[:400]] = where


def operation(sign: str, left: str, right: str) -> str:
    """A call of `calc` as a rule would write it."""
    return f"|{right}|" if sign == "abs" else f"{left} {sign.removeprefix('whole ')} {right}"


def warnings_of(functions: Functions) -> list[str]:
    """Not a method, as rule text could call that."""
    return list(functions._warnings)


def without_key(term: Symbol) -> Symbol:
    return term.arguments[2] if term.match("_key", 3) else term


def _number(term: Symbol) -> Fraction | None:
    kind = term.type
    if kind is SymbolType.Number:
        return Fraction(term.number)
    return number_in(term.string) if kind is SymbolType.String else None


def _is_huge(number: Fraction) -> bool:
    return max(number.numerator.bit_length(), number.denominator.bit_length()) > _MOST_BITS // 2


def _term(number: Fraction) -> Symbol:
    if _is_huge(number):
        raise InexactError("a number has grown to thousands of digits")
    is_small = number.denominator == 1 and abs(number) <= LARGEST_INTEGER
    return Number(number.numerator) if is_small else String(spell(number))


@lru_cache(maxsize=1 << 14)
def _ranked(term: Symbol) -> tuple[str, Fraction | str | Symbol]:
    """A term's kind, and what orders it among others of that kind."""
    if (number := _number(term)) is not None:
        return "number", number
    if term.match("version", 1) and term.arguments[0].type is SymbolType.String:
        release, _, suffix = term.arguments[0].string.partition("-")
        # In ASCII, ! comes before #, and both before $ and the point.
        mark = "#" if not suffix else "$" if suffix.startswith(_AFTER_RELEASE) else "!"
        suffix = suffix.replace("dev", " dev")  # It comes before an alpha.
        return "version", re.sub(r"\d+", lambda n: n[0].zfill(12), release + mark + suffix)
    return "text", term


def _sortable(number: Fraction) -> Symbol:
    """A tuple whose order is that of the numbers, to 200 digits."""
    if not number:
        return Tuple_([Number(0), Number(0), String("")])
    with localcontext(prec=200):
        size = Decimal(abs(number.numerator)) / number.denominator
    digits, sign = "".join(map(str, size.as_tuple().digits)).rstrip("0"), 1 if number > 0 else -1
    if sign < 0:
        digits = digits.translate(str.maketrans("0123456789", "9876543210")) + "~"
    return Tuple_([Number(sign), Number(sign * size.adjusted()), String(digits)])

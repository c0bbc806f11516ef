"""Recognises what a spreadsheet makes of text that it takes for a number, a date or a truth."""

import re
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

from hypotree.model.text import one_line
from hypotree.project.tables import number_readings

_TRUTHS = {
    "true": ("TRUE", "True", "WAHR", "VRAI", "VERDADERO"),
    "false": ("FALSE", "False", "FALSCH", "FAUX", "FALSO"),
}
_MONTHS = "jan feb mar|mär|mrz apr may|mai jun jul aug sep oct|okt nov dec|dez"
_MONTH = rf"(?:{_MONTHS.replace(' ', '|')})(?:t|ch|il|e|y)?"
_PART = rf"(?:\d{{1,4}}|{_MONTH})"
_MAY_BECOME_DATE = re.compile(rf"{_PART}([-/. ]{_PART}){{1,2}}|{_MONTH}\d{{1,4}}", re.IGNORECASE)
_DATE = re.compile(
    rf"(\d{{1,4}}([-/.])\d\d?\2\d{{1,4}}|\d\d?[-. ]+{_MONTH}([-. ]+\d{{2,4}})?|{_MONTH}[-. ]+\d+)"
    r"( 0?0:00(:00)?)?",
    re.IGNORECASE,
)
_TIME = re.compile(r"\d{1,4}(:\d\d?){1,2}( AM)?")
_DAY_ZERO = date(1899, 12, 30)
_DAY_NUMBER = re.compile(r"4[5-9]\d{3}")
# A column of the usual width shows this many characters of a number, and CSV saves no more.
_SHOWN = 10


def may_become(text: str, cell: str) -> bool:
    """Whether opening and saving a sheet can turn `text` into `cell`, as `1/2` into `2-Jan`."""
    if cell in (one_line(text).strip(), text.removeprefix("'"), *_TRUTHS.get(text.lower(), ())):
        return True
    if any(_shows(number, cell) for number in _numbers(text)):
        return True
    if _TIME.fullmatch(text) and _TIME.fullmatch(cell):
        return [*_parts(text), 0][:3] == [*_parts(cell), 0][:3]
    if _DAY_NUMBER.fullmatch(cell) and not _numbers(text):
        cell = (_DAY_ZERO + timedelta(int(cell))).isoformat()
    if not (_MAY_BECOME_DATE.fullmatch(text) and _DATE.fullmatch(cell)):
        return False
    typed, shown = (Counter(part % 100 for part in _parts(each)) for each in (text, cell))
    return typed <= shown


def _numbers(text: str) -> list[Decimal]:
    if re.search(r"[eE][-+]?\d{4}", text):  # Beyond any spreadsheet.
        return []
    scale = -2 if text.endswith("%") else 0
    readings = number_readings(text.removesuffix("%").strip())
    return [Decimal(plain).scaleb(scale) for plain in readings.values()]


def _shows(number: Decimal, cell: str) -> bool:
    may_be_rounded = len(cell) >= _SHOWN or re.search(r"[.,]\d{2,}E[-+]\d\d", cell)
    for shown in _numbers(cell):
        last_digit = Decimal(1).scaleb(int(shown.as_tuple().exponent))
        if abs(shown - number) <= (last_digit / 2 if may_be_rounded else 0):
            return True
    return False


def _parts(text: str) -> list[int]:
    """The numbers in a date or a time, with a month's name as its number."""
    months = [n for n, name in enumerate(_MONTHS.split(), 1) if re.search(name, text.lower())]
    return [*map(int, re.findall(r"\d+", text)), *months]

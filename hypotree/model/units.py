"""Reads numbers with units, as programs print them and people type them, and converts them.

Pint converts, but it is not asked what a word means: to it `at`, `in` and `a` are units, `C` is a
coulomb and `mb` a millibarn. So the words that count as units are listed here.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from hypotree.model.errors import Refusal


@dataclass(frozen=True, slots=True)
class Quantity:
    number: float
    unit: str | None = None
    suffix: str = field(default="", compare=False)
    """The `G` of `1.2G`. The number is multiplied by it already, but it may have stood for GB."""

    def __str__(self) -> str:
        return with_unit(f"{self.number:.6g}", self.unit)


class UnitMismatch(Refusal):
    """Two units do not measure the same kind of thing."""


class _Meaning(NamedTuple):
    """One thing that a symbol can stand for: `factor` times Pint's unit `base`."""

    kind: str
    base: str = "count"
    factor: float = 1.0


_PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "c": 1e-2, "": 1.0}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12}


def _family(symbol: str, kind: str, base: str, prefixes: str = "") -> dict[str, _Meaning]:
    factors = _PREFIXES | _MULTIPLES
    return {each + symbol: _Meaning(kind, base, factors[each]) for each in ("", *prefixes)}


_SYMBOLS = {
    **_family("s", "time", "second", "pnum"),
    **_family("min", "time", "minute"),
    **_family("h", "time", "hour"),
    **_family("d", "time", "day"),
    **_family("B", "data", "byte", "kMGT"),
    **{f"{p}iB": _Meaning("data", "byte", 1024.0**n) for n, p in enumerate("KMGT", 1)},
    **_family("bit", "data", "bit", "kMGT"),
    **_family("b", "bits or bytes", "count", "KMGT"),  # People write `Mb` for both.
    **_family("%", "share", "percent"),
    **_family("ppm", "share", "ppm"),
    **_family("°C", "temperature", "degC"),
    **_family("°F", "temperature", "degF"),
    **_family("K", "temperature", "kelvin"),
    **_family("m", "length", "meter", "numck"),
    **_family("g", "mass", "gram", "numk"),
    **_family("L", "volume", "liter", "num"),
    **_family("mol", "amount", "mole", "num"),
    **_family("M", "concentration", "molar", "pnum"),
    **_family("Hz", "frequency", "hertz", "kMGT"),
    **_family("W", "power", "watt", "umkM"),
    **_family("J", "energy", "joule", "numkM"),
    **_family("Wh", "energy", "watt_hour", "mkM"),
    **_family("V", "voltage", "volt", "umk"),
    **_family("A", "current", "ampere", "num"),
    **_family("Pa", "pressure", "pascal", "kMG"),
    **_family("bar", "pressure", "bar", "m"),
    **_family("psi", "pressure", "psi"),
    **_family("atm", "pressure", "atm"),
    **_family("FLOPS", "flops", "count", "kMGT"),
    **_family("rpm", "rpm", "count"),
    **_family("dB", "decibel", "count"),
    **_family("mol%", "mol%", "count"),
    **_family("equiv", "equivalents", "count"),
}
# What else a letter stands for. The unit that it is converted to or from decides.
_ALSO = {"m": [_SYMBOLS["min"]]} | {
    letter: [_Meaning("count", "count", factor), _Meaning("data", "byte", factor)]
    for letter, factor in _MULTIPLES.items()
}
# Other spellings, in lower case and without the `s` of a plural.
_SPELLINGS = {
    spelling: symbol
    for symbol, spellings in {
        "ns": "ns nsec nanosecond nano",
        "us": "us usec microsecond micro",
        "ms": "ms msec millisecond milli",
        "s": "sec second",
        "min": "min minute",
        "h": "hr hour",
        "d": "day",
        "B": "byte",
        "kB": "kb kbyte kilobyte",
        "MB": "mb mbyte megabyte",
        "GB": "gb gbyte gigabyte",
        "TB": "tb tbyte terabyte",
        **{f"{p}iB": f"{p}ib {p}i".lower() for p in "KMGT"},
        **{f"{p}bit": f"{p}bit".lower() for p in ("", *"kMGT")},
        **{f"{p}bit/s": f"{p}bps".lower() for p in "kMGT"},
        **{f"{p}FLOPS": f"{p}flops {p}flop/s".lower() for p in "kMGT"},
        **{f"{p}Hz": f"{p}hz".lower() for p in ("", *"kMG")},
        "%": "percent pct",
        "°C": "°c ºc ℃ degc celsius",
        "°F": "°f ºf ℉ degf fahrenheit",
        "mL": "ml",
        "uL": "ul",
        "equiv": "eq",
        "req/s": "rps",
        "query/s": "qps",
        "frame/s": "fps",
    }.items()
    for spelling in spellings.split()
}
_LETTERS = {"C": "°C", "F": "°F", "l": "L"}
_COUNTED = {
    "operation": "op",
    "request": "req",
    "token": "tok",
    "iter": "it",
    "iteration": "it",
    "image": "img",
    "message": "msg",
    "querie": "query",
}

_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = r"[-+−]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?"
_SPACE = r"[ \u00a0\u202f]"
_WORD = r"(?:[°º] ?)?[^\W\d_]+%?|[%℃℉]"
_QUANTITY = re.compile(
    rf"({_NUMBER})(?:([kKMGT])(?![^\W_]))?"
    rf"(?:{_SPACE}{{0,3}}((?:{_WORD})?(?:/| per )(?:{_WORD})|{_WORD})(?!\w|-[^\W\d]))?"
)
_CLOCK = re.compile(
    r"(?:(\d+)(?: days?,? |-(?=\d\d:\d\d:)))?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)(?!:?\d)"
)
_PART = re.compile(rf"({_DECIMAL}) ?([^\W\d_]+)(?:,? (?=\d))?")
_SECONDS = {"d": 86400, "h": 3600, "min": 60, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_BRACKETED = re.compile(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]\W*$")


def with_unit(number: str, unit: str | None) -> str:
    """A number as it is shown: `640 us`, but `85%`."""
    return f"{number}{'' if unit == '%' else ' '}{unit}" if unit else number


def beside_name(name: str, number: str, unit: str | None) -> str:
    """A number as it is shown after its name. One such as `peak_kb` says the unit itself."""
    return with_unit(number, None if unit == unit_in_name(name) else unit)


def read_unit(text: str) -> str | None:
    """The usual symbol of a unit, such as `us` for `µs` or `usec`. None for any other word."""
    word = text.strip().replace("µ", "u").replace("μ", "u").replace(" per ", "/").replace(" ", "")
    if word in _SYMBOLS:
        return word
    lower = word.lower()
    if symbol := _LETTERS.get(word) or _SPELLINGS.get(lower):
        return symbol
    if len(lower) > 3 and (symbol := _SPELLINGS.get(lower.removesuffix("s"))):
        return symbol
    above, is_ratio, below = word.partition("/")
    if not is_ratio or "/" in below or not re.fullmatch(rf"(?:{_WORD}|1)?/(?:{_WORD})", word):
        return None
    units = read_unit(above), read_unit(below)
    if not any(units) and below != "op":
        return None  # Such as `and/or`, or a path.
    above = f"{above[0]}bit" if re.fullmatch("[KMGT]b", above) else units[0] or above
    return f"{read_unit(above) or above}/{units[1] or below}"


def read_quantity(text: str) -> Quantity | None:
    """What a whole cell or phrase says, such as `640 us`, `12.5k` or `7`. None if it is more.

    A duration in several parts, such as `1m07s` or `1:02:03`, is in seconds. `1:07` is 67 seconds.
    """
    text = text.strip()
    found = quantity_at(text)
    return found[0] if found and found[1] == len(text) else None


def quantity_at(text: str, start: int = 0) -> tuple[Quantity, int] | None:
    """The quantity that begins at `start`, and where it ends. A word that is no unit is left."""
    if duration := _duration_at(text, start):
        return duration
    if not (found := _QUANTITY.match(text, start)):
        return None
    number = float(found[1].replace("−", "-").replace(",", ""))
    suffix, word = found[2] or "", found[3] or ""
    if word == "k" and not suffix:
        return Quantity(_tidy(number * 1e3), None, word), found.end()
    if suffix:
        number = _tidy(number * _MULTIPLES[suffix])
    if unit := read_unit(word):
        return Quantity(number, unit), found.end()
    return Quantity(number, None, suffix), found.end(2 if suffix else 1)


def unit_in_name(name: str) -> str | None:
    """The unit that ends a name such as `latency_ms`, `Time (s)` or `tokens_per_second`."""
    if bracketed := _BRACKETED.search(name):
        return read_unit(bracketed[1])
    words = re.split(r"[\s_.,/-]+|(?<=[a-z]{3})(?=[A-Z])", name.strip())
    last = read_unit(words[-1])
    before = words[-2].lower() if words[1:] else ""
    if before == "per" or re.search(r"/[^/_\s]+$", name):
        above = words[-3] if before == "per" and words[2:] else words[-2] if words[1:] else ""
        if (ratio := read_unit(f"{read_unit(above) or ''}/{words[-1]}")) and (
            before == "per" or read_unit(above) or words[-1] in ("s", "sec", "op")
        ):
            return ratio
    if last == "s" and before and _is_counted_in_names(before):
        return f"{read_unit(before) or ''}/s"
    # In `loss_min`, `top_k` and `model_A`, the last word is no unit.
    is_doubtful = len(words[-1]) == 1 and words[-1] not in "s%"
    return None if is_doubtful or words[-1].lower() in ("min", "bar", "eq", "micro") else last


def convert(quantity: Quantity, unit: str) -> float:
    """The number in another unit. One that has no unit is taken to be in that unit already."""
    wanted = read_unit(unit) or unit
    number, given = quantity.number, quantity.unit
    if quantity.suffix and _pair(quantity.suffix, wanted):
        number, given = number / _MULTIPLES[quantity.suffix], quantity.suffix
    if given is None or (given := read_unit(given) or given) == wanted:
        return _tidy(number) if quantity.suffix else number
    if not (pair := _pair(given, wanted)):
        raise UnitMismatch(f"{quantity} cannot be converted to {unit}.")
    source, target = pair
    number *= source.factor
    if source.base != target.base:
        number = _registry().Quantity(number, source.base).m_as(target.base)
    return _tidy(number / target.factor)


def _duration_at(text: str, start: int) -> tuple[Quantity, int] | None:
    if clock := _CLOCK.match(text, start):
        parts = zip(clock.groups("0"), (86400, 3600, 60, 1), strict=True)
        return Quantity(_tidy(sum(float(n) * size for n, size in parts)), "s"), clock.end()
    amounts, end, longest = [], start, float("inf")
    while part := _PART.match(text, start):
        size = _SECONDS.get(read_unit(part[2]) or "", longest)
        if size >= longest:
            break
        amounts.append(float(part[1]) * size)
        start, end, longest = part.end(), part.end(2), size
        if size <= 1 and text[end : end + 1] == ",":
            break  # As in `3 s, 20 ms`, which is a list.
    return (Quantity(_tidy(sum(amounts)), "s"), end) if amounts[1:] else None


def _is_counted_in_names(word: str) -> bool:
    """Whether `word_s` is a rate, as `mb_s` and `tok_s` are, and not a time like `wait_s`."""
    singular = word.removesuffix("s")
    is_data = _meanings(read_unit(word) or "")[0].kind == "data"
    return is_data or singular in (*_COUNTED, *_COUNTED.values(), "sample", "item", "row")


def _pair(given: str, wanted: str) -> tuple[_Meaning, _Meaning] | None:
    """The first meanings of two units that are of one kind."""
    if given.count("/") != wanted.count("/"):  # A benchmark's `ns/op` is a time like any other.
        given, wanted = given.removesuffix("/op"), wanted.removesuffix("/op")
    for source, target in product(_meanings(given), _meanings(wanted)):
        kinds = {source.kind, target.kind}
        # A rate such as `/s` does not say what it counts, so it fits any count.
        if any(kind.startswith("count /") for kind in kinds):
            kinds = {re.sub(r"^count [^/]*", "count ", kind) for kind in kinds}
        if len(kinds) == 1:
            return source, target
    return None


def _meanings(unit: str) -> list[_Meaning]:
    above, is_ratio, below = unit.partition("/")
    if is_ratio:
        return [
            _Meaning(f"{a.kind}/{b.kind}", f"{a.base}/{b.base}", a.factor / b.factor)
            for a, b in product(_meanings(above), _meanings(below))
        ]
    if known := ([_SYMBOLS[unit]] if unit in _SYMBOLS else []) + _ALSO.get(unit, []):
        return known
    # Anything else is a thing that is counted, as in `req/s` or `Kops/s`.
    multiple = re.fullmatch("(?:([kKMG])(?=op|req|tok|it|msg|img|row|elem|sample))?(.*)", unit)
    prefix, thing = multiple.groups("") if multiple else ("", unit)
    thing = thing.lower().removesuffix("s").removeprefix("1")
    return [_Meaning(f"count {_COUNTED.get(thing, thing)}", "count", _MULTIPLES.get(prefix, 1.0))]


def _tidy(number: float) -> float:
    """Drop the error of binary fractions, so that 640 us is 0.64 ms and meets a target of 0.64."""
    return float(f"{number:.14g}")


@cache
def _registry() -> Any:
    import pint  # It takes half a second to start, and most conversions change only a prefix.

    return pint.UnitRegistry()

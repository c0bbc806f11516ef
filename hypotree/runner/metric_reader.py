"""Finds the value of a metric, and every other named number, in what a command printed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import mean

from hypotree.model.errors import Refusal
from hypotree.model.limits import LARGEST_VALUE
from hypotree.model.text import clip

# The digits in `sha256` and `1.2.3` are no number. `nan` is one, so that it is not passed over.
_NUMBER = (
    r"(?<![\w.])(?<!\d,)"
    r"((?>[-+−]?(?:(?:\d+(?:,\d+)*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf(?:inity)?)\b)))"
    r"(?!\.\d)"
)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_FLAGS = re.IGNORECASE | re.MULTILINE
_UNIT = r"""["']?[ \t]*+(?:[(\[][^)\]\n]{0,80}[)\]])?[ \t]*+"""
_NAMED = re.compile(
    r"(?<![\w./\\-])(?![\w./-]{1,64}\.\w{1,8}:\d)"  # Not a place such as `fit.py:12`.
    rf"""([^\W\d][\w./@-]{{0,63}}+){_UNIT}[:=][ \t]*["']?(?:{_NUMBER}(?![:/-]\d)|(?=\S))""",
    _FLAGS,
)
_MOST_NAMES = 100


class NoNumber(Exception):
    """The output does not say what was measured."""


class MetricReader:
    """Reads the last number beside the metric's name, or the last match of the user's pattern."""

    def __init__(self, name: str, pattern: str | None = None, others: Iterable[str] = ()) -> None:
        """A number that stands beside one of the `others`, which are metrics too, is not read."""
        self.name, self._pattern = name, pattern
        self._others = [MetricReader(other) for other in others if other != name]
        label = rf"(?<![^\W\d]){re.escape(name)}(?!\w)"
        self._patterns = [
            # After `name:`, something that is no number must not fall back on another number.
            re.compile(rf"""(?<!\w){label}{_UNIT}[:=][ \t]*["']?(?:{_NUMBER}|(\S+))""", _FLAGS),
            re.compile(rf"(?<!\w){label}{_UNIT}(?:(?:is|was|of)[ \t]+)?{_NUMBER}", _FLAGS),
            re.compile(rf"{_NUMBER}[ \t]*{label}", _FLAGS),
        ]
        if pattern is not None:
            try:
                self._patterns = [re.compile(pattern, re.MULTILINE)]
            except re.error as error:
                raise Refusal(f"--pattern is not a regular expression: {error}.") from None

    def read(self, stdout: str, stderr: str) -> float:
        for pattern in self._patterns:
            for output in (stdout, stderr):
                if found := list(pattern.finditer(output)):
                    return self._number(next(filter(None, found[-1].groups()), found[-1][0]))
        if self._pattern is not None:
            raise NoNumber("nothing in the output matches --pattern")
        # Not in stderr, where the last number is as likely to be the line of a warning.
        if numbers := list(re.finditer(_NUMBER, stdout, _FLAGS)):
            for other in self._others:
                if other._labels(numbers[-1]):
                    raise NoNumber(
                        f"the output gives {other.name}, but not {self.name}: "
                        f"print `{self.name}: NUMBER`, or use --pattern"
                    )
            return self._number(numbers[-1][0])
        raise NoNumber(f"no number in the output: print `{self.name}: NUMBER`, or use --pattern")

    def _labels(self, number: re.Match[str]) -> bool:
        found = (each for pattern in self._patterns for each in pattern.finditer(number.string))
        return any(each.span(1) == number.span() for each in found)

    def _number(self, text: str) -> float:
        # Without a pattern, `1,5` may be two numbers.
        return _as_number(self.name, text, decimal_comma=self._pattern is not None)


def named_numbers(stdout: str, stderr: str) -> dict[str, float]:
    """Each name's last number, from text such as `loss: 0.4`, `kb=310` or JSON.

    A name whose last value is no number is left out, and so are all but the last hundred names.
    """
    found: dict[str, float] = {}
    for output in (stderr, stdout):
        for name, text in _NAMED.findall(output):
            found.pop(name, None)
            with suppress(NoNumber):
                found[name] = _as_number(name, text)
    return dict(list(found.items())[-_MOST_NAMES:])


def mean_numbers(repeats: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each number that every repeat printed."""
    shared = (name for name in repeats[0] if all(name in each for each in repeats))
    return {name: mean(each[name] for each in repeats) for name in shared}


def _as_number(name: str, text: str, *, decimal_comma: bool = False) -> float:
    plain = text.strip().replace("−", "-")
    if _THOUSANDS.fullmatch(plain):
        plain = plain.replace(",", "")
    elif decimal_comma:
        plain = plain.replace(",", ".")
    with suppress(ValueError):
        if abs(number := float(plain)) <= LARGEST_VALUE:
            return number
    raise NoNumber(f"{name} came out as {clip(text, 40)!r}, which is no usable number")

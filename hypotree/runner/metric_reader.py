"""Finds the value of a metric in what a command printed."""

import re
from collections.abc import Iterable
from contextlib import suppress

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


class NoNumber(Exception):
    """The output does not say what was measured."""


class MetricReader:
    """Reads the last number beside the metric's name, or the last match of the user's pattern."""

    def __init__(self, name: str, pattern: str | None = None, others: Iterable[str] = ()) -> None:
        """A number that stands beside one of the `others`, which are metrics too, is not read."""
        self.name, self._pattern = name, pattern
        self._others = [MetricReader(other) for other in others if other != name]
        label = rf"(?<![^\W\d]){re.escape(name)}(?!\w)"
        unit = r"""["']?[ \t]*(?:[(\[][^)\]\n]*[)\]])?[ \t]*"""
        self._patterns = [
            # After `name:`, something that is no number must not fall back on another number.
            re.compile(rf"""(?<!\w){label}{unit}[:=][ \t]*["']?(?:{_NUMBER}|(\S+))""", _FLAGS),
            re.compile(rf"(?<!\w){label}{unit}(?:(?:is|was|of)[ \t]+)?{_NUMBER}", _FLAGS),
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
        plain = text.strip().replace("−", "-")
        if _THOUSANDS.fullmatch(plain):
            plain = plain.replace(",", "")
        elif self._pattern is not None:  # Without a pattern, `1,5` may be two numbers.
            plain = plain.replace(",", ".")
        with suppress(ValueError):
            if abs(number := float(plain)) <= LARGEST_VALUE:
                return number
        raise NoNumber(f"{self.name} came out as {clip(text, 40)!r}, which is no usable number")

"""Reads a condition such as `seconds > 12`, under which a run that exits with 0 has failed."""

import math
import operator
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from hypotree.model.errors import Refusal
from hypotree.model.text import clip
from hypotree.model.units import Quantity, convert, read_quantity, with_unit

DURATION = "duration_s"
"""The one name that is not read from the output: how long the command took."""

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CONDITION = re.compile(r"\s*([^<>=\n]*[^<>=\s])\s*([<>]=?)\s*(\S+(?: \S+)?)\s*")


@dataclass(frozen=True)
class FailureCondition:
    metric: str
    comparison: str
    limit: float
    unit: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _CONDITION.fullmatch(text)
        with suppress(ValueError):
            limit = found and (read_quantity(found[3]) or Quantity(float(found[3])))
            if found and limit and math.isfinite(limit.number):
                if found[1] == DURATION:
                    limit = Quantity(convert(limit, "s"))
                return cls(found[1], found[2], limit.number, limit.unit)
        raise Refusal(
            f"--fail-if {clip(text)!r} is not like 'seconds > 12'. Give a name, then one of "
            "<, <=, > and >=, then a number. Quote it, or the shell takes > for a redirection."
        )

    def holds_for(self, value: float, unit: str | None = None) -> bool:
        limit = convert(Quantity(self.limit, self.unit), unit) if unit else self.limit
        return bool(_COMPARISONS[self.comparison](value, limit))

    def is_exceeded_after(self, seconds: float) -> bool:
        """Whether a run that has taken this long fails, however it would have ended."""
        return self.metric == DURATION and ">" in self.comparison and self.holds_for(seconds)

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison} {with_unit(f'{self.limit:.15g}', self.unit)}"

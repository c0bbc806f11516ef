"""What a check forecasts, and what a clue says. Both are part of the stored format."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.limits import Id
from hypotree.model.text import quoted

Forecast: TypeAlias = float | str | dict[str, float]
"""The chance of yes, a word for one, an outcome, or the chance of each outcome."""

YES, NO = YES_OR_NO = ("yes", "no")
SEEN = "seen"
"""The outcome of every clue."""

_CHANCES_OF_YES = {"always": 1.0, "usually": 0.8, "sometimes": 0.5, "rarely": 0.1, "never": 0.0}
# So that three times 0.33 is accepted.
_ROUNDING = 0.02


class Strength(StrEnum):
    WEAK = "weak"
    MODERATE = "moderate"
    STRONG = "strong"

    @property
    def factor(self) -> int:
        return {Strength.WEAK: 2, Strength.MODERATE: 4, Strength.STRONG: 16}[self]


@dataclass(frozen=True, slots=True)
class Clue:
    """What one observation says about some hypotheses."""

    supports: tuple[Id, ...] = ()
    against: tuple[Id, ...] = ()
    rules_out: tuple[Id, ...] = ()
    strength: Strength = Strength.MODERATE

    @property
    def named(self) -> tuple[str, ...]:
        return (*self.supports, *self.against, *self.rules_out)


def is_yes_or_no(outcomes: Sequence[str]) -> bool:
    return sorted(outcomes) == [NO, YES]


def outcome_named(name: str, outcomes: Sequence[str]) -> str:
    """The outcome that is meant, whatever the case of its letters."""
    if found := _matching(name, outcomes):
        return found
    raise Refusal(f"{name!r} is no outcome of this check. Its outcomes are {quoted(outcomes)}.")


def chances_of(forecast: Forecast | None, outcomes: Sequence[str]) -> tuple[float, ...]:
    """The chance of each outcome, in order. With no forecast, they are equally likely."""
    if forecast is None:
        return _spread({}, outcomes)
    if isinstance(forecast, dict):
        return _spread({outcome_named(o, outcomes): p for o, p in forecast.items()}, outcomes)
    if outcomes == YES_OR_NO and not isinstance(forecast, str) and 0 <= forecast <= 1:
        return forecast, 1 - forecast
    text = forecast if isinstance(forecast, str) else f"{forecast:g}"
    if certain := _matching(text, outcomes):
        return _spread({certain: 1.0}, outcomes)
    if not is_yes_or_no(outcomes):
        raise Refusal(f"{text!r} is no forecast. Give one of {quoted(outcomes)}, or their chances.")
    return _spread({YES: _chance_of_yes(text)}, outcomes)


def _matching(name: str, outcomes: Sequence[str]) -> str | None:
    alike = (each for each in outcomes if each.casefold() == name.strip().casefold())
    return name if name in outcomes else next(alike, None)


def _chance_of_yes(text: str) -> float:
    with suppress(ValueError):
        return float(text)
    if (word := text.strip().lower()) in _CHANCES_OF_YES:
        return _CHANCES_OF_YES[word]
    advice = f" Give a probability from 0 to 1, or one of {', '.join(_CHANCES_OF_YES)}."
    raise Refusal(f"{text!r} is no forecast.{did_you_mean(text, _CHANCES_OF_YES) or advice}")


def _spread(stated: Mapping[str, float], outcomes: Sequence[str]) -> tuple[float, ...]:
    """The outcomes that are left out share what the stated ones leave."""
    for chance in stated.values():
        if not 0 <= chance <= 1:
            raise Refusal(f"{chance:g} is no probability. Give a number from 0 to 1.")
    total, left_out = sum(stated.values()), len(outcomes) - len(stated)
    if total > 1 + _ROUNDING or (not left_out and total < 1 - _ROUNDING):
        raise Refusal(f"The chances add up to {total:g}, and not to 1.")
    rest = max(round(1 - total, 12), 0.0) / left_out if left_out else 0.0
    return tuple(stated.get(each, rest) / (total + rest * left_out) for each in outcomes)

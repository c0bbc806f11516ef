"""The types of tools' arguments.

They add two things to the limits of `model/limits.py`: they accept what language models really
send, such as a number for an id or JSON text for a list, and they keep a request small. NumPy's
scalars and arrays count as the numbers and lists that they hold.
"""

import json
from collections.abc import Callable
from datetime import date
from numbers import Real
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from hypotree.model import checks, limits, times
from hypotree.model.evidence import EvidenceKind
from hypotree.model.nodes import EdgeType, Regime, Status

T = TypeVar("T")

MOST_ITEMS = 10_000
_LARGEST_OBJECT = 64 * 1024


def from_json(value: object, openers: str) -> object:
    """A list or an object that was sent as JSON text, decoded; anything else as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in tuple(openers):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def from_numpy(value: Any) -> Any:
    """A scalar or an array as Python's own; anything else as it is. It never imports NumPy."""
    return value.tolist() if hasattr(value, "dtype") and hasattr(value, "tolist") else value


def _as_json(value: object) -> object:
    if type(plain := from_numpy(value)) is type(value):
        raise TypeError
    return plain


def _text(value: object) -> object:
    value = from_numpy(value)
    if isinstance(value, str):
        limits.check_storable(value)
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value) if type(value) in (int, float) else value


def _many(value: object) -> object:
    value = from_json(from_numpy(value), "[")
    return value if isinstance(value, list | tuple) else [value]


def _bounded_object(value: dict[str, Any]) -> dict[str, Any]:
    limits.check_storable(value)
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False, default=_as_json)
    except (TypeError, ValueError):
        raise ValueError("it must be plain JSON, with no NaN or infinity") from None
    if len(text.encode()) > _LARGEST_OBJECT:
        raise ValueError(f"it is larger than {_LARGEST_OBJECT // 1024} KB")
    decoded: dict[str, Any] = json.loads(text)
    return decoded


def _recased(recase: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: recase(value.strip()) if isinstance(value, str) else value)


def _time_as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value


def _today_as_now(value: object) -> object:
    """Read today's date as now: midnight would put a result before all others of today."""
    return "0s" if _time_as_text(value) == times.now()[:10] else value


def _yes_or_no(value: object) -> object:
    """YAML and models turn yes and no into booleans."""
    value = from_numpy(value)
    return (checks.YES if value else checks.NO) if isinstance(value, bool) else value


def _as_forecast(value: object) -> object:
    value = _yes_or_no(from_json(value, "{"))
    if isinstance(value, dict):
        return {_text(_yes_or_no(outcome)): chance for outcome, chance in value.items()}
    if not isinstance(value, str | Real):
        raise ValueError("a forecast is a probability, a word, or the chance of each outcome")
    limits.check_storable(value)
    return value


_AS_TEXT = BeforeValidator(_text)
LOWER_CASE = _recased(str.lower)

Id: TypeAlias = Annotated[limits.Id, _AS_TEXT]
Title: TypeAlias = Annotated[str, Field(max_length=128), _AS_TEXT]
Text: TypeAlias = Annotated[str, Field(max_length=10_000), _AS_TEXT]
Statement: TypeAlias = Annotated[Text, limits.NOT_BLANK]
Notes: TypeAlias = Annotated[str, Field(max_length=100_000), _AS_TEXT]
Time: TypeAlias = Annotated[str, BeforeValidator(_time_as_text), AfterValidator(times.parse_time)]
ObservedAt: TypeAlias = Annotated[Time, BeforeValidator(_today_as_now)]
Object: TypeAlias = Annotated[
    dict[str, Any],
    BeforeValidator(lambda value: from_json(value, "{")),
    AfterValidator(_bounded_object),
]

Outcome: TypeAlias = Annotated[Id, BeforeValidator(_yes_or_no)]
Forecast: TypeAlias = Annotated[
    checks.Forecast, BeforeValidator(_as_forecast), WithJsonSchema({"type": "string"})
]
Forecasts: TypeAlias = Annotated[
    dict[Id, Forecast],
    Field(max_length=MOST_ITEMS),
    BeforeValidator(lambda value: from_json(value, "{")),
]

Count: TypeAlias = limits.Count
Limit: TypeAlias = limits.PositiveCount
LeaseSeconds: TypeAlias = Annotated[float, Field(gt=0, le=365 * 86400)]

StatusName: TypeAlias = Annotated[Status, _recased(str.upper)]
EdgeTypeName: TypeAlias = Annotated[EdgeType, _recased(str.upper)]
RegimeName: TypeAlias = Annotated[Regime, LOWER_CASE]
KindName: TypeAlias = Annotated[EvidenceKind, LOWER_CASE]

Many: TypeAlias = Annotated[list[T], Field(max_length=MOST_ITEMS), BeforeValidator(_many)]
AtLeastOne: TypeAlias = Annotated[
    list[T], Field(min_length=1, max_length=MOST_ITEMS), BeforeValidator(_many)
]
ByName: TypeAlias = Annotated[
    dict[Id, T], Field(max_length=1000), BeforeValidator(lambda value: from_json(value, "{"))
]

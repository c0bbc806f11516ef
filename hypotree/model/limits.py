"""The values that a field may hold, declared once for tools and for imported logs.

Give a field one of these types, as in `prior: Fraction | None`, and pydantic enforces its limits
wherever the value comes from outside. Only `codec.decode` skips them: what is stored must open.

Logs that were written earlier must still import, so a limit here may never be tightened. A limit
that only keeps requests small, such as the length of a note, belongs in `tools/fields.py`.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated, Any, TypeAlias

from hypotree.model import times

LONGEST_ID = 256
DEEPEST_OBJECT = 20
GREATEST_DEPTH = 1000
# The largest integer that the solver can hold.
LARGEST_COUNT = 2**31 - 1
# Leaves room to square a value.
LARGEST_VALUE = 1e100

_are_enforced = ContextVar("limits_are_enforced", default=True)


class FieldLimits:
    """An annotation with pydantic's bounds, such as `ge=0`, and a check that raises ValueError."""

    def __init__(self, check: Callable[[Any], None] | None = None, **bounds: float) -> None:
        self._check = check
        self._bounds = bounds

    def __get_pydantic_core_schema__(self, source: type, handler: Callable[[type], Any]) -> Any:
        from pydantic_core import core_schema  # The rest of the model loads without pydantic.

        schema = handler(source)
        if not _are_enforced.get():
            return schema
        bounded = schema | self._bounds
        if not self._check:
            return bounded
        return core_schema.no_info_after_validator_function(self._checked, bounded)

    def _checked(self, value: object) -> object:
        assert self._check
        self._check(value)
        return value


@contextmanager
def not_enforced() -> Iterator[None]:
    """A pydantic validator that is built inside this block checks types, but no limits."""
    token = _are_enforced.set(False)
    try:
        yield
    finally:
        _are_enforced.reset(token)


def check_storable(value: object, depth: int = 1) -> None:
    """Raise ValueError for what no field may hold, because JSON or a database cannot keep it."""
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError("it holds a NUL character")
        try:
            value.encode()
        except UnicodeEncodeError:
            raise ValueError("it holds half of a surrogate pair, which is not text") from None
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("it must be plain JSON, with no NaN or infinity")
    elif isinstance(value, dict | list | tuple):
        if depth > DEEPEST_OBJECT:
            raise ValueError(f"it is nested more than {DEEPEST_OBJECT} levels deep")
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            check_storable(member, depth + 1)


def _check_not_blank(text: str) -> None:
    if not text.strip():
        raise ValueError("it must not be blank")


def _check_not_huge(value: float) -> None:
    if abs(value) > LARGEST_VALUE:
        raise ValueError(f"it is beyond ±{LARGEST_VALUE:g}")


def _check_timestamp(text: str) -> None:
    if times.parse_time(text) != text or text >= times.END_OF_TIME:
        raise ValueError("it is not a time in the form 2026-03-01T14:30:00.000000Z")


NOT_BLANK = FieldLimits(_check_not_blank)

Id: TypeAlias = Annotated[str, FieldLimits(_check_not_blank, max_length=LONGEST_ID)]
Timestamp: TypeAlias = Annotated[str, FieldLimits(_check_timestamp)]
Success: TypeAlias = Annotated[float, FieldLimits(ge=0, le=1)]
Fraction: TypeAlias = Annotated[float, FieldLimits(gt=0, le=1)]
Positive: TypeAlias = Annotated[float, FieldLimits(gt=0)]
Seconds: TypeAlias = Annotated[float, FieldLimits(ge=0)]
Value: TypeAlias = Annotated[float, FieldLimits(_check_not_huge)]
Depth: TypeAlias = Annotated[int, FieldLimits(ge=0, le=GREATEST_DEPTH)]
Count: TypeAlias = Annotated[int, FieldLimits(ge=0, le=LARGEST_COUNT)]
PositiveCount: TypeAlias = Annotated[int, FieldLimits(ge=1, le=LARGEST_COUNT)]
RunCount: TypeAlias = Annotated[int, FieldLimits(ge=0, le=100_000)]

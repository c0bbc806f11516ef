"""The model's dataclasses as compact JSON, and back."""

import hashlib
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def encode(value: object) -> str:
    kind: type = type(value)
    # Thresholds are spelt out in full, so that a later default cannot rewrite history.
    complete = hasattr(value, "thresholds")
    return _adapter(kind).dump_json(value, exclude_defaults=not complete).decode()


def digest(value: object) -> str:
    """Names a value by its content."""
    return hashlib.sha256(encode(value).encode()).hexdigest()[:16]


def decode(kind: type[T], text: str) -> T:
    hashable: type = kind
    value: T = _adapter(hashable).validate_json(text)
    return value

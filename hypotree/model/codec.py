"""Turns the model's dataclasses into the compact JSON that is stored, and back."""

import hashlib
import json
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from hypotree.model import limits

T = TypeVar("T")


def encode(value: object) -> str:
    """The value as JSON. Fields that have their default are left out, so no default may change."""
    kind: type = type(value)
    return _adapter(kind).dump_json(value, exclude_defaults=True).decode()


def digest(*values: object) -> str:
    """A short hash of the values, the same however pydantic spells numbers or orders keys."""
    content = json.dumps([json.loads(encode(value)) for value in values], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def decode(kind: type[T], text: str) -> T:
    """The value that `text` holds, with its types checked but not its limits.

    An unknown field is an error: it is from a later release, and a rewrite would lose it.
    """
    hashable: type = kind
    value: T = _adapter(hashable).validate_json(text, extra="forbid")
    return value


def check_limits(value: object) -> None:
    """Raise ValidationError if a field is beyond the limits that its type declares."""
    kind: type = type(value)
    _adapter_with_limits(kind).validate_json(encode(value))


def unknown_field(error: ValidationError) -> str | None:
    """The name of the field that `decode` did not know, if that is why it failed."""
    unknown = (each for each in error.errors() if each["type"] == "unexpected_keyword_argument")
    return next((str(each["loc"][-1])[:40] for each in unknown), None)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    with limits.not_enforced():
        return TypeAdapter(kind)


@cache
def _adapter_with_limits(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)

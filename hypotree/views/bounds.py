"""Keeping a reply small enough for a model's context."""

import json
from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

Json: TypeAlias = dict[str, Any]
T = TypeVar("T")

# What a read may spend on its items; with its other fields, a reply stays under 40 KB.
BUDGET = 34_000

compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def size_of(value: object) -> int:
    return len(compact(value).encode())


def first_that_fit(items: Iterable[T], budget: int = BUDGET) -> list[T]:
    """The first items that fit, and always at least one."""
    kept: list[T] = []
    for item in items:
        budget -= size_of(item) + 1
        if budget < 0 and kept:
            break
        kept.append(item)
    return kept


def without_empty(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value or type(value) in (int, float)}

"""Atoms, predicate signatures and the answers to queries, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple


class Atom(NamedTuple):
    """A ground atom. Strings and numbers are themselves; any other term is its text."""

    predicate: str
    args: tuple[str | int, ...]


@dataclass(frozen=True)
class QueryResult:
    """A query with no variables has no columns. Its `total` is 1 for yes, and 0 for no."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]
    """Strings and numbers are themselves; any other term is its text."""
    total: int
    """How many rows there are, those beyond the limit included."""
    warnings: tuple[str, ...] = ()
    """About values that could not be compared or computed, and so match nothing."""


class Signature(NamedTuple):
    predicate: str
    arity: int

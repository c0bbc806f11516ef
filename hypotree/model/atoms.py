"""Atoms, predicate signatures and the answers to queries, as plain data."""

from dataclasses import dataclass
from typing import NamedTuple


class Atom(NamedTuple):
    """A ground atom. Strings and numbers are themselves; any other term is its text."""

    predicate: str
    args: tuple[str | int, ...]


@dataclass(frozen=True)
class QueryResult:
    """With no columns it is a yes or a no: a total of one, or of none."""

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

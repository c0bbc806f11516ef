"""The answer to a query."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    """With no columns it is a yes or a no: a total of one, or of none."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str | int, ...], ...]
    """Strings and numbers are themselves; any other term is its text."""
    total: int
    """How many rows there are, those beyond the limit included."""

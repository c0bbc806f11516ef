"""What the rules know and conclude, as plain data."""

from typing import NamedTuple


class Atom(NamedTuple):
    """A ground atom. Strings and numbers are themselves; any other term is its text."""

    predicate: str
    args: tuple[str | int, ...]

"""Small pieces of the sentences that replies are made of."""

from collections.abc import Collection
from itertools import islice


def some(ids: Collection[str], limit: int = 5) -> str:
    """`'a', 'b' and 7 more`."""
    shown = ", ".join(map(repr, islice(ids, limit)))
    return f"{shown} and {len(ids) - limit} more" if len(ids) > limit else shown


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def in_words(reason: str) -> str:
    """A rule's reason, such as `premise_is_dead`, as a phrase."""
    return reason.replace("_", " ")

"""The errors that reach a user. Each names its cause and says what to do instead."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class HypotreeError(Exception):
    """The base of every error that hypotree raises on purpose."""


class Refusal(HypotreeError):
    """The request was wrong, and nothing has changed."""


class ListedRefusal(Refusal):
    """It has several causes, and its message gives each on a line of its own."""


class Forbidden(Refusal):
    """The caller's token does not allow it."""


class StoreError(HypotreeError):
    """The store cannot be opened, read or written."""


@contextmanager
def refusals_at(place: str) -> Iterator[None]:
    """Say where a refusal arose."""
    try:
        yield
    except Refusal as refusal:
        kind = ListedRefusal if isinstance(refusal, ListedRefusal) else Refusal
        raise kind(f"{place}: {refusal}") from None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, with a leading space, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""

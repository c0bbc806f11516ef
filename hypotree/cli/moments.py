"""Times as a person types and reads them: in their own time zone, as the log shows them."""

from contextlib import suppress
from datetime import datetime

from typer import BadParameter

from hypotree.model.times import parse_time

TIME_HELP = "An age such as 2h, or a local time such as 2026-03-01T14:30."


def checked_time(given: str | None) -> str | None:
    """In the form that is stored."""
    if given is None:
        return None
    with suppress(ValueError, OverflowError, OSError):
        given = datetime.fromisoformat(given.strip()).astimezone().isoformat()
    try:
        return parse_time(given)
    except ValueError as error:
        raise BadParameter(f"{error}.") from None


def local_time(stored: str) -> str:
    moment = datetime.fromisoformat(stored)
    with suppress(ValueError, OverflowError, OSError):  # The first and last days have none.
        moment = moment.astimezone()
    return f"{moment:%Y-%m-%d %H:%M:%S %Z}"

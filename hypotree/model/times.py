"""Times are stored as UTC text of one fixed width, so that text order is time order."""

import re
from datetime import UTC, datetime, timedelta

END_OF_TIME = "9999"

_AGO = re.compile(r"(\d+(?:\.\d+)?)\s*([smhdw])(?:\s+ago)?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def after(earlier: str, current: str) -> str:
    """`current`, or just after `earlier` when the clock has not passed it."""
    if current > earlier:
        return current
    return stamp(datetime.fromisoformat(earlier) + timedelta(microseconds=1))


def parse_time(text: str) -> str:
    """An ISO 8601 date or time (UTC unless it has an offset), or an age such as `2d`."""
    try:
        if age := _AGO.fullmatch(text.strip()):
            return stamp(datetime.now(UTC) - timedelta(seconds=float(age[1]) * _SECONDS[age[2]]))
        moment = datetime.fromisoformat(text.strip())
        return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        raise ValueError(
            f"{text[:40]!r} is not an unambiguous time. Write 2026-03-01, "
            "2026-03-01T14:30:00Z or an age such as 90m, 6h or 2d"
        ) from None


def day_of(time: str) -> str:
    """The midnight at which that day began, in UTC."""
    return stamp(datetime.fromisoformat(time[:10]).replace(tzinfo=UTC))


def days_between(earlier: str, later: str) -> int:
    """By the calendar, in UTC. Never negative."""
    return max(0, (datetime.fromisoformat(later[:10]) - datetime.fromisoformat(earlier[:10])).days)

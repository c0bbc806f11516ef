"""The values that an event from outside may hold: those that a tool would have let through."""

import math
import re
from dataclasses import fields, is_dataclass

from hypotree.asp.terms import LARGEST_INTEGER
from hypotree.model import times
from hypotree.model.errors import Refusal
from hypotree.model.evidence import LARGEST_VALUE
from hypotree.model.limits import DEEPEST_OBJECT, GREATEST_DEPTH, LONGEST_ID

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ABOVE_ZERO = math.ulp(0)

_IDS = {
    "id",
    "node_id",
    "src",
    "dst",
    "exclusion_group",
    "tags",
    "questions",
    "scope",
    "parent_ids",
}
_TIMES = {"recorded_at", "observed_at", "started_at"}
_RANGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("success", "default_bar", "noisy_failure", "confidence"), (0, 1)),
    **dict.fromkeys(("target_metric", "prior"), (_ABOVE_ZERO, 1)),
    **dict.fromkeys(("depth", "min_depth"), (0, GREATEST_DEPTH)),
    **dict.fromkeys(("evidence_id", "moved_from", "budget", "max_samples"), (1, LARGEST_INTEGER)),
    **dict.fromkeys(("value", "samples", "target"), (-LARGEST_VALUE, LARGEST_VALUE)),
    **dict.fromkeys(("values", "passes_at", "fails_at"), (-LARGEST_VALUE, LARGEST_VALUE)),
    **dict.fromkeys(("duration_s", "seconds"), (0, math.inf)),
    "megabytes": (0, LARGEST_INTEGER),
    **dict.fromkeys(("patience", "least_values"), (1, LARGEST_INTEGER)),
    "estimated_cost": (_ABOVE_ZERO, math.inf),
}


def check_values(value: object, name: str = "event") -> None:
    """A field means the same in every dataclass of the log, so its name says what it may hold."""
    if is_dataclass(value):
        for field in fields(value):
            check_values(getattr(value, field.name), field.name)
    elif isinstance(value, tuple):
        for item in value:
            check_values(item, name)
    elif value is not None:
        _check_plain_json(value, name)
        _check_meaning(value, name)


def _check_plain_json(value: object, name: str, depth: int = 1) -> None:
    if isinstance(value, str) and _NOT_TEXT.search(value):
        raise Refusal(f"{name} holds a NUL character or half of a surrogate pair.")
    if isinstance(value, float) and not math.isfinite(value):
        raise Refusal(f"{name} holds NaN or infinity.")
    if isinstance(value, dict | list):
        if depth > DEEPEST_OBJECT:
            raise Refusal(f"{name} is nested more than {DEEPEST_OBJECT} levels deep.")
        for member in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_plain_json(member, name, depth + 1)


def _check_meaning(value: object, name: str) -> None:
    if isinstance(value, int | float) and name in _RANGES:
        least, most = _RANGES[name]
        if not least <= value <= most:
            raise Refusal(f"{name} is out of range: {str(value)[:40]}.")
    elif isinstance(value, str):
        if name in _IDS and not (value.strip() and len(value) <= LONGEST_ID):
            raise Refusal(f"{name} is blank, or longer than {LONGEST_ID} characters.")
        if name in _TIMES and not _is_stored_time(value):
            raise Refusal(f"{name} is not a time in the form 2026-03-01T14:30:00.000000Z.")


def _is_stored_time(text: str) -> bool:
    try:
        return times.parse_time(text) == text < times.END_OF_TIME
    except ValueError:
        return False

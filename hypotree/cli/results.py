"""Turns a result typed for `record` or `what-if`, such as `dns fail`, into a tool's arguments."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from typer import BadParameter, Option

from hypotree.model.checks import Strength
from hypotree.views.bounds import Json

RESULTS_IN_WORDS = "pass, fail, infra or a score from 0 to 1"

Depth = Annotated[
    int, Option("--depth", "-d", min=0, metavar="N", help="How demanding the test was.")
]
Metrics = Annotated[
    list[str] | None,
    Option(
        "--metric",
        metavar="NAME=VALUE",
        help="A measurement, which may stand in for RESULT, or a label. Repeatable.",
    ),
]
Assumes = Annotated[
    list[str] | None,
    Option(metavar="NODE", help="It stops counting if this node fails. Repeatable."),
]
Where = Annotated[
    str | None,
    Option(
        metavar="QUERY",
        help='Take back the results that match, as in label(Id, "source_ref", "v1").',
    ),
]

Supports = Annotated[
    list[str] | None, Option(metavar="NODE", help="The clue makes it likelier. Repeatable.")
]
Against = Annotated[
    list[str] | None, Option(metavar="NODE", help="The clue makes it less likely. Repeatable.")
]
RulesOut = Annotated[
    list[str] | None, Option(metavar="NODE", help="The clue refutes it for certain. Repeatable.")
]
ClueStrength = Annotated[
    Strength, Option(metavar="WORD", help="weak, moderate or strong: a factor of 2, 4 or 16.")
]

Value = Annotated[float | None, Option(metavar="X", help="In place of RESULT: the goal's metric.")]
Samples = Annotated[
    list[str] | None, Option(metavar="X,Y,…", help="In place of RESULT: repeated values.")
]

# Such as `1,5`, `12ms` or `nan`: as a label, it would silently be no measurement. `3.10.1` is one.
_NUMBER_LIKE = re.compile(r"([-+]?(nan|\.?\d[\d ,]*\.?[\d,]*\s*(%|[a-zµ/]{1,5})?))?", re.IGNORECASE)
_NAMED: dict[str, Json] = {
    "pass": {"success": 1},
    "fail": {"success": 0},
    "infra": {"evidence_kind": "infra"},
}


def is_result(word: str) -> bool:
    return word.lower() in _NAMED or 0 <= _number(word) <= 1


def has_no_result(
    words: Sequence[str],
    value: float | None,
    samples: Sequence[str] | None,
    metrics: Sequence[str] | None,
) -> bool:
    """Whether all the words are nodes, because options say what was measured."""
    only_metrics = bool(metrics) and not any(map(is_result, words[1:]))
    return value is not None or bool(samples) or only_metrics


def subject_fields(node_ids: Sequence[str]) -> Json:
    """Several nodes mean their combination."""
    return {"node_id": node_ids[0]} if len(node_ids) == 1 else {"parent_ids": node_ids}


def result_fields(
    node_ids: Sequence[str], result: str | None, depth: int, metrics: Sequence[str] | None
) -> Json:
    """Build the arguments of record_evidence."""
    measured = {} if result is None else _NAMED.get(result.lower()) or {"success": float(result)}
    details = {"depth": depth, "metrics": dict(map(_metric, metrics)) if metrics else None}
    return subject_fields(node_ids) | measured | details


def raw_fields(value: float | None, samples: Sequence[str] | None) -> Json:
    return {"value": value, "samples": _parse_samples(samples) if samples else None}


def _parse_samples(lists: Sequence[str]) -> list[float]:
    words = [word for each in lists for word in each.replace(",", " ").split()]
    if not words or not all(math.isfinite(_number(word)) for word in words):
        raise BadParameter(f"{' '.join(lists)!r} is not like 1.5,1.7,1.4.", param_hint="--samples")
    return list(map(float, words))


def _metric(given: str) -> tuple[str, float | str]:
    """A number follows the last `=`, and a label the first."""
    key, _, label = given.partition("=")
    name, _, value = given.rpartition("=")
    number = _number(value)
    if key and (in_quotes := re.fullmatch(r'"(.*)"', label)):
        return key, in_quotes[1]
    if key and math.isnan(number) and not _NUMBER_LIKE.fullmatch(label.strip()):
        return key, label
    if not name or not math.isfinite(number):
        raise BadParameter(
            f"{given!r} is not like seconds=1.5 or instrument=hplc2. "
            """A label that looks like a number needs quotes: 'gpu="4090ti"'.""",
            param_hint="--metric",
        )
    # Through a float, a long seed or id would lose its last digits.
    return name, int(Decimal(value)) if number.is_integer() else number


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan

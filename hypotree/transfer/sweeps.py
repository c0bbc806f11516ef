"""Translates a question that is written as in a sweep file, such as W&B's, into a plan's terms."""

import math
import re

from hypotree.model.text import clip, quoted
from hypotree.views.bounds import Json

_NUMBER = re.compile(r"[-+]?\.?(\d[\d_.,]*(e[-+]?\d+)?|inf|nan)$", re.IGNORECASE)
_QUANTITY = re.compile(r"[-+−]?\.?\d[\d.,]*\s*\S*$")
_SYNONYMS = {"minimum": "min", "maximum": "max", "q": "step"}
# Alone, `low` and `high` are two answers, as in a factorial design.
_OPTUNA_ENDS = {"low": "min", "high": "max"}
_RANGE_OPTIONS = frozenset({"distribution", "type", "log", "step"})
_DISTRIBUTIONS: dict[str, Json] = {
    "uniform": {},
    "float": {},
    "int": {"integer": True},
    "int_uniform": {"integer": True},
    "q_uniform": {"step": "1"},
    "log_uniform": {"log": True},
    "log_uniform_values": {"log": True},
    "inv_log_uniform_values": {"log": True},
    "q_log_uniform": {"log": True, "step": "1"},
    "q_log_uniform_values": {"log": True, "step": "1"},
}
_ENDS_ARE_EXPONENTS = ("log_uniform", "q_log_uniform")
_LISTING = ("categorical", "constant")


def range_in(body: object) -> Json | None:
    """The fields of a range, if that is what a question has."""
    if isinstance(body, list) and all(isinstance(item, dict) for item in body):
        body = {key: value for item in body for key, value in item.items()}
    if not isinstance(body, dict) or "answers" in body:
        return None
    names = _SYNONYMS | (_OPTUNA_ENDS if _RANGE_OPTIONS & body.keys() else {})
    fields = {names.get(key.lower(), key.lower()): value for key, value in body.items()}
    # Answers may be called min and max too, but then they have statements and not numbers.
    ends = [str(fields.get(end)) for end in ("min", "max")]
    if not (any(map(_NUMBER.match, ends)) or all(map(_QUANTITY.match, ends))):
        return None
    if len(fields) < len(body):
        raise ValueError(f"Two of {quoted(list(body))} mean the same. Keep one.")
    kind = str(fields.pop("distribution", None) or fields.pop("type", "uniform"))
    if kind not in _DISTRIBUTIONS:
        raise _unknown(kind)
    fields = _DISTRIBUTIONS[kind] | fields
    if kind in _ENDS_ARE_EXPONENTS:
        fields |= {"min": _power_of_e(ends[0]), "max": _power_of_e(ends[1])}
    return _on_multiples(fields) if kind.startswith("q_") or "q" in body else fields


def _power_of_e(exponent: str) -> float:
    try:
        return float(f"{math.exp(float(exponent)):.6g}")
    except (ValueError, OverflowError):
        raise ValueError(
            f"The ends of a log_uniform are exponents of e, and {clip(exponent)!r} is none. "
            "To give the values themselves, write log_uniform_values."
        ) from None


def _on_multiples(fields: Json) -> Json:
    """W&B's steps are multiples of `q`, and a range's are counted from its min."""
    try:
        step = float(fields["step"])
        first = math.ceil(round(float(fields["min"]) / step, 9)) * step
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return fields  # Checking the range names the fault.
    return fields | {"min": float(f"{first:.15g}")}


def with_answers(body: object) -> object:
    """Turn `{value: 40}` and `{values: [1, 2]}` into `{answers: [...]}`. Leave all else."""
    if not isinstance(body, dict) or "answers" in body:
        return body
    rest = dict(body)
    kind = rest.pop("distribution", None) or rest.pop("type", None)
    if listed := next((k for k in ("values", "choices") if isinstance(rest.get(k), list)), None):
        answers = rest.pop(listed)
    elif rest.keys() - {"when"} == {"value"} and not isinstance(rest["value"], dict):
        answers = [rest.pop("value")]
    elif rest.keys() == {"values"}:
        raise ValueError("Write its values as a list, as in `values: [a, b]`.")
    elif re.fullmatch(r"\w*(normal|uniform)\w*|beta", str(body.get("distribution"))):
        raise _unknown(str(kind))
    else:
        return body
    if kind not in (None, *_LISTING):
        raise ValueError(f"Listed values take no distribution {clip(str(kind))!r}. Leave it out.")
    if (chances := rest.pop("probabilities", None)) is not None:
        if not isinstance(chances, list) or len(chances) != len(answers):
            raise ValueError("Give one of the probabilities for each value.")
        if not all(isinstance(answer, str) for answer in answers):
            raise ValueError("Only plain values take probabilities. Leave them out.")
        answers = [{answer: {"prior": p}} for answer, p in zip(answers, chances, strict=True)]
    return rest | {"answers": answers}


def _unknown(kind: str) -> ValueError:
    return ValueError(
        f"The distribution {clip(kind)!r} cannot be searched as it is written. Give `min` and "
        "`max`, with `log: true` or `integer: true` if need be, or list `values`."
    )

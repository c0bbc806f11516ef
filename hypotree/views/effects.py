"""Says how much each setting of a search mattered, and which of its values were good."""

import json
from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from itertools import compress
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np

from hypotree.engine.inputs import settled_inputs
from hypotree.evidence.effects import Factor, Floats, draw_effects
from hypotree.evidence.threads import one_thread
from hypotree.model.errors import Refusal, did_you_mean
from hypotree.model.nodes import Direction, Node
from hypotree.model.text import clip, count_of
from hypotree.planning.scope import candidates_of
from hypotree.store.store import Store
from hypotree.views.bounds import Json, compact, first_that_fit, without_empty
from hypotree.views.result_table import broken_constraints, metrics_of
from hypotree.views.settings import settings_of

_LEAST_RUNS = 8
_RUNS_A_SETTING = 2
_MOST_RUNS = 200
_MOST_ANSWERS = 24
_POINTS_OF_A_RANGE = 9
_CLEAR = 0.95
# Wide, because the model only approximates any real score.
_INTERVAL = (0.01, 0.99)
# A top value this many times the upper quartile would drown all the others.
_LONG_TAIL = 10
_STATUS_BUDGET = 1500


class _Setting(NamedTuple):
    name: str
    values: tuple[str | None, ...]
    """For each run, as JSON. None where it was switched off."""
    is_range: bool = False
    is_log: bool = False


def effects_of(store: Store, goal: Node, metric: str | None = None) -> Json:
    """The effects on `metric`, which by default is the goal's own, or its first objective."""
    if not goal.is_search:
        raise Refusal(f"{goal.id!r} searches no settings, so there are no effects to show.")
    own = {each.name: each.direction for each in goal.metrics} or {"success": Direction.MAX}
    metric = metric or next(iter(own))
    beliefs = store.beliefs.of(candidates_of(store, goal.id))
    tested = sorted(node_id for node_id, belief in beliefs.items() if belief.readings)
    measured, failed = {}, 0
    for each in settled_inputs(store, tested):
        has_failed = any(r.newest.evidence.success == 0 for r in each.standing.live)
        if has_failed and metric != "success":
            failed += 1
        else:
            measured[each.node.id] = metrics_of(goal, each.standing)
    scores = {node_id: found[metric] for node_id, found in measured.items() if metric in found}
    if not scores and metric not in own:
        known = {name for found in measured.values() for name in found}
        raise Refusal(f"No result of {goal.id!r} has {metric!r}.{did_you_mean(metric, known)}")
    ids = sorted(scores)
    if len(ids) > _MOST_RUNS:
        ids = sorted(np.random.default_rng(0).choice(ids, _MOST_RUNS, replace=False).tolist())
    broken = broken_constraints(store, goal)
    found = _effects(
        _settings(store, goal, ids),
        tuple(scores[node_id] for node_id in ids),
        own.get(metric),
        tuple(node_id in broken for node_id in ids),
    )
    counts = without_empty({"runs": len(ids), "failed": failed or None})
    return {"metric": metric} | counts | deepcopy(found)


def effects_in_brief(store: Store, goal: Node) -> Json:
    """For a goal's status: the clear effects with their best value, and the names of the rest."""
    effects = effects_of(store, goal)
    found = effects.get("questions", ())
    clear = (
        {key: each[key] for key in ("name", "share", "interval")}
        | without_empty({"best": _likeliest_best(each["answers"])})
        for each in found
        if each["clear"]
    )
    unclear = (each["name"] for each in found if not each["clear"])
    return without_empty(
        effects
        | {
            "questions": first_that_fit(clear, _STATUS_BUDGET),
            "unclear": first_that_fit(unclear, _STATUS_BUDGET // 3),
        }
    )


def _likeliest_best(answers: Sequence[Json]) -> Json | None:
    within = (answer for answer in answers if "breaks" not in answer)
    return max(within, key=lambda answer: answer["chance_best"], default=None)


def _settings(store: Store, goal: Node, node_ids: Sequence[str]) -> tuple[_Setting, ...]:
    runs, ranges = settings_of(store, node_ids).values(), goal.ranges or {}
    return tuple(
        _Setting(
            name,
            tuple(compact(run[name]) if name in run else None for run in runs),
            is_range=name in ranges,
            is_log=name in ranges and ranges[name].log,
        )
        for name in goal.settings
    )


# A goal's status is asked for more often than its results change.
@lru_cache(maxsize=16)
def _effects(
    settings: Sequence[_Setting],
    scores: Sequence[float],
    direction: Direction | None,
    breaks: Sequence[bool],
) -> Json:
    runs = count_of(len(scores), "configuration")
    if len(scores) < (least := max(_LEAST_RUNS, _RUNS_A_SETTING * len(settings))):
        return {"note": f"Too few runs to tell: {runs} measured, and it takes {least} or more."}
    values = np.array(scores)
    if not np.ptp(values):
        return {"note": f"Nothing has mattered yet: all {runs} scored the same."}
    factors = {s.name: found for s in settings if (found := _factor(s))}
    is_log = bool(values.min() > 0 and values.max() > _LONG_TAIL * np.quantile(values, 0.75))
    questions = _estimates(factors, values, direction, breaks, is_log=is_log) if factors else []
    questions += ({"name": s.name, "clear": False} for s in settings if s.name not in factors)
    note = f"Too few runs to tell: in {runs}, no effect stands out from chance."
    return without_empty(
        {
            "scale": "log" if is_log else None,
            "questions": questions,
            "note": None if any(each["clear"] for each in questions) else note,
        }
    )


class _Levels(NamedTuple):
    values: list[Any]
    factor: Factor


def _factor(setting: _Setting) -> _Levels | None:
    """None if the setting never varied, or hardly any answer was tried twice."""
    used = [text for text in setting.values if text is not None]
    tried = {text: json.loads(text) for text in used}
    numbers = {text: _number(value) for text, value in tried.items()}
    is_ordered = len({n for n in numbers.values() if np.isfinite(n)}) == len(tried)
    if len(tried) < 2 or (not is_ordered and len(tried) > min(_MOST_ANSWERS, len(used) - 2)):
        return None
    if is_ordered and len(tried) > (_POINTS_OF_A_RANGE if setting.is_range else _MOST_ANSWERS):
        return _along_a_range(setting, numbers)
    texts = sorted(tried, key=numbers.__getitem__) if is_ordered else sorted(tried)
    shares = np.array([[text == level for level in texts] for text in setting.values], float)
    return _Levels([tried[text] for text in texts], Factor(shares, is_ordered))


def _along_a_range(setting: _Setting, numbers: dict[str, float]) -> _Levels:
    """Evenly spaced points from the least value tried to the greatest."""
    scale = np.log if setting.is_log else np.asarray
    low, high = min(numbers.values()), max(numbers.values())
    spaced = (np.geomspace if setting.is_log else np.linspace)(low, high, _POINTS_OF_A_RANGE)
    is_whole = all(number.is_integer() for number in numbers.values())
    sizes = spaced if setting.is_log else [high - low] * len(spaced)
    rounded = (
        round(point) if is_whole else round(point, 2 - int(np.floor(np.log10(size))))
        for point, size in zip(spaced.tolist(), sizes, strict=True)
    )
    if len(points := sorted(set(rounded))) < 2:
        points = [low, high]
    places = scale([low if text is None else numbers[text] for text in setting.values])
    knots = scale(np.array(points, float))
    shares = np.column_stack([np.interp(places, knots, each) for each in np.eye(len(points))])
    shares[[text is None for text in setting.values]] = 0
    return _Levels(points, Factor(shares, is_ordered=True))


def _number(value: Any) -> float:
    try:
        return np.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _estimates(
    factors: dict[str, _Levels],
    values: Floats,
    direction: Direction | None,
    breaks: Sequence[bool],
    *,
    is_log: bool,
) -> list[Json]:
    with one_thread():
        draws = draw_effects(
            [each.factor for each in factors.values()], np.log(values) if is_log else values
        )
    found = []
    for index, (name, levels) in enumerate(factors.items()):
        shares, is_clear = draws.shares[:, index], bool(draws.chances[index] >= _CLEAR)
        low, high = np.quantile(shares, _INTERVAL)
        entry = {
            "name": name,
            "share": min(round(float(shares.mean()), 3), 0.999),
            "interval": [min(floor(low * 1000), 999) / 1000, max(ceil(high * 1000), 1) / 1000],
            "clear": is_clear,
        }
        if is_clear:
            means = np.exp(draws.levels[index]) if is_log else draws.levels[index]
            is_near = levels.factor.shares >= 0.5
            is_tried = is_near.sum(axis=0) > 0
            is_out = is_tried & (is_near[np.logical_not(breaks)].sum(axis=0) == 0)
            answers = _answers(levels.values, means, direction, is_out.tolist())
            # In a gap between the runs, an estimate would be the model's guess alone.
            entry["answers"] = [*compress(answers, is_tried)]
        found.append(entry)
    return sorted(found, key=lambda entry: -entry["share"])


def _answers(
    values: Sequence[Any], means: Floats, direction: Direction | None, is_out: list[bool]
) -> list[Json]:
    """A value is out if each of its runs broke a constraint. It is then never called the best."""
    low, middle, high = np.quantile(means, [_INTERVAL[0], 0.5, _INTERVAL[1]], axis=0)
    merits = np.where(is_out, -np.inf, -means if direction is Direction.MIN else means)
    is_top = merits == merits.max(axis=1, keepdims=True)
    # An estimate is never given as a certainty.
    chances = np.minimum((is_top / is_top.sum(axis=1, keepdims=True)).mean(axis=0), 0.99)
    chances[is_out] = 0
    digits = 1 - int(np.floor(np.log10((high - low).min() or 1)))
    return [
        {
            "answer": clip(value, 100) if isinstance(value, str) else value,
            "mean": round(float(middle[i]), digits),
            "interval": [round(float(low[i]), digits), round(float(high[i]), digits)],
        }
        | ({"chance_best": round(float(chances[i]), 2)} if direction else {})
        | without_empty({"breaks": is_out[i]})
        for i, value in enumerate(values)
    ]

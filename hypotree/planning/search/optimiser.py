"""Chooses combinations when results are raw measurements, and judges when to stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from hypotree.evidence import samples
from hypotree.planning.search import gaussian_process
from hypotree.planning.search.gaussian_process import GaussianProcess
from hypotree.planning.search.space import Floats, Ints, Row, Scores, Space

_LEADS = np.linspace(-30, 30, 1201)
_CHANCES = np.array([math.erfc(-lead / math.sqrt(2)) / 2 for lead in _LEADS])
_DENSITIES = np.exp(-(_LEADS**2) / 2) / math.sqrt(math.tau)
_LOG_CHANCES = np.log(_CHANCES)
_LOG_EXCESSES = np.log(_DENSITIES + _LEADS * _CHANCES)

_RANDOM_STARTS = 60
_MOST_STEPS = 4
_CLIMBERS = 2
_MOST_NEIGHBOURS = 300

# Until there are this many results, their scores are ignored and proposals just spread out.
_OPENING = 5
# The prior counts for half after this many results.
_PRIOR_WORTH = 3
_STARTS = 3
_SHORTLIST = 150
_MOST_RUNNING = 100
_TINY = 1e-9

# A smaller improvement is not meaningful. A share of the best's lead over the lower quartile.
_MARGIN = 0.05
_CLEAR_CONFIDENCE = 0.9
_SIMULATIONS = 300
_MEASURED_RIVALS = 50
_CENSUS = 400


def log_chance_above(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    chances: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_CHANCES)
    return chances


def log_expected_excess(bar: Floats | float, means: Floats, deviations: Floats) -> Floats:
    """The log of the expected amount by which a value exceeds the bar, or 0 if it does not."""
    excess: Floats = np.interp((means - bar) / deviations, _LEADS, _LOG_EXCESSES)
    return excess + np.log(deviations)


def best_open_rows(
    space: Space, rate: Callable[[Ints], Floats], starts: Ints, at_least: int, rng: Generator
) -> Ints:
    """Hill-climb by `rate` from `starts` and random rows. Returns all rows seen, best first."""
    scattered = space.sample(rng, _RANDOM_STARTS + 2 * at_least)
    rows = space.open_among(np.vstack([scattered, _neighbours(space, starts, rng)]))
    if len(rows) < at_least:
        rows = space.open_among(np.vstack([rows, space.some_open(at_least)]))

    ratings: dict[Row, float] = {}
    for _ in range(_MOST_STEPS):
        fresh = [row for row in map(tuple, rows.tolist()) if row not in ratings]
        if not fresh:
            break
        rows = np.array(fresh)
        rated, record = rate(rows), max(ratings.values(), default=-np.inf)
        ratings.update(zip(fresh, rated.tolist(), strict=True))
        if rated.max() <= record:
            break
        rows = space.open_among(_neighbours(space, rows[np.argsort(-rated)[:_CLIMBERS]], rng))
    ranked = sorted(ratings, key=ratings.__getitem__, reverse=True)
    return np.array(ranked, dtype=np.intp).reshape(-1, len(space.questions))


def _neighbours(space: Space, rows: Ints, rng: Generator) -> Ints:
    """Rows with one answer changed, shuffled so that ties favour no answer."""
    origins, questions, answers = np.nonzero(np.tile(space.usable, (len(rows), 1, 1)))
    chosen = rng.permutation(len(origins))[:_MOST_NEIGHBOURS]
    neighbours = rows[origins[chosen]]
    neighbours[np.arange(len(chosen)), questions[chosen]] = answers[chosen]
    return neighbours


@dataclass(frozen=True)
class Assessment:
    """What the model makes of the results so far."""

    index: int
    """Of the result that is the best, allowing for noise."""
    confidence: float
    """That no other combination, tried or not, is meaningfully better."""
    is_clear: bool
    """Whether a search with no target may stop."""


def propose(space: Space, results: Scores, count: int, rng: Generator) -> Ints:
    """Up to `count` open combinations, each the most promising given those before it."""
    if count < 1 or not space.size:
        return space.some_open(0)
    ranks = gaussian_process.by_rank(results, rng)
    if len(results.rows) < _OPENING:
        ranks = replace(ranks, values=np.zeros_like(ranks.values))
    model = GaussianProcess.fit(space, results.rows[ranks.indexes], ranks.values, ranks.noise, rng)
    model = model.expecting(results.running[-_MOST_RUNNING:])
    worth = partial(_log_worth, prior_weight=_PRIOR_WORTH / (_PRIOR_WORTH + len(results.rows)))

    ranked = best_open_rows(space, partial(worth, model), model.rows[:_STARTS], count, rng)
    # The leaders are much alike, so a batch needs some of the others to choose from.
    leaders, others = np.split(ranked, [_SHORTLIST])
    shortlist = np.vstack([leaders, rng.permutation(others)[: max(count, _SHORTLIST)]])
    chosen, shortlist = np.split(shortlist, [1])
    while len(chosen) < count and len(shortlist):
        model = model.expecting(chosen[-1:])
        pick = worth(model, shortlist).argmax()
        chosen, shortlist = np.vstack([chosen, shortlist[pick]]), np.delete(shortlist, pick, axis=0)
    return chosen


def assess(space: Space, results: Scores, rng: Generator) -> Assessment | None:
    """The best result so far, or None while none has a score."""
    if np.isnan(results.scores).all():
        return None
    scaled = gaussian_process.by_distance(results, rng)
    model = GaussianProcess.fit(
        space, results.rows[scaled.indexes], scaled.values, scaled.noise, rng
    )
    has_failed = np.isnan(results.scores[scaled.indexes])
    place = int(np.where(has_failed, -np.inf, model.denoised.mean(axis=0)).argmax())

    is_exhausted = not len(results.running) and not space.has_open_row
    confidence = _chance_unbeaten(model, place, _MARGIN * scaled.stretch, results.running, rng)
    confidence = min(confidence, _chance_ahead_of_measured(results, int(scaled.indexes[place])))
    # Equal scores say nothing of scale.
    is_informed = scaled.values.any() and has_enough_results(space, results)
    if not is_informed and not is_exhausted:
        confidence = min(confidence, len(results.rows) / max(space.size, len(results.rows) + 1))
    is_clear = is_exhausted or (is_informed and confidence >= _CLEAR_CONFIDENCE)
    return Assessment(int(scaled.indexes[place]), confidence, bool(is_clear))


def has_enough_results(space: Space, results: Scores) -> bool:
    """With fewer results than answers have effects, the model is a guess."""
    return len(results.rows) > _OPENING + int(space.usable.sum()) - len(space.questions)


def _log_worth(model: GaussianProcess, rows: Ints, prior_weight: float) -> Floats:
    """Expected improvement for its cost, tilted by the prior."""
    space = model.space
    record = model.denoised.max(axis=1, keepdims=True) if len(model.rows) else 0.0
    gain = np.logaddexp.reduce(log_expected_excess(record, *model.predict(rows)))
    prior = np.log(space.prior + _TINY)[space.questions, rows].sum(axis=1)
    worth: Floats = gain + prior_weight * prior - np.log(np.maximum(space.cost(rows), _TINY))
    return worth


def _chance_ahead_of_measured(results: Scores, index: int) -> float:
    """The model takes the noise as known. This allows for how few repeats it was estimated from."""
    noise, freedom = results.batch_noise
    if not noise or results.batches is None:
        return 1.0
    scores, batches = results.scores, results.batches
    margin = _MARGIN * (np.nanmax(scores) - np.nanquantile(scores, 0.25))
    rivals = ~np.isnan(scores) & (np.arange(len(scores)) != index)
    leads = scores[index] + margin - scores[rivals]
    errors = noise * np.sqrt(1 / batches[index] + 1 / batches[rivals])
    return samples.chance_above_zero(float((leads / errors).min(initial=np.inf)), freedom)


def _chance_unbeaten(
    model: GaussianProcess, place: int, margin: float, running: Ints, rng: Generator
) -> float:
    """The closest rivals are simulated together, and the rest are counted from a sample."""
    space = model.space
    bar = model.denoised[:, [place]] + margin

    def threat(rows: Ints) -> Floats:
        chances: Floats = np.exp(log_chance_above(bar, *model.predict(rows))).mean(axis=0)
        return chances

    untried = best_open_rows(space, threat, model.rows[:_STARTS], _SHORTLIST, rng)[:_SHORTLIST]
    awaited = running[-_MOST_RUNNING:].reshape(-1, len(space.questions))
    rivals = np.vstack([model.rows[:_MEASURED_RIVALS], awaited, untried])
    draws = model.simulate(np.vstack([model.rows[place], rivals]), _SIMULATIONS, rng)
    unbeaten = (draws.max(axis=1) <= draws[:, 0] + margin).mean()

    census = space.sample(rng, _CENSUS, space.usable.astype(float))
    distinct = len(np.unique(census, axis=0))
    rest = replace(space, closed=space.closed | set(map(tuple, rivals.tolist()))).open_among(census)
    expected_winners = space.size * threat(rest).sum() / distinct
    return float(unbeaten * np.exp(-expected_winners))

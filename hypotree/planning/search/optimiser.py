"""Choosing combinations when results are raw measurements, and judging when to stop."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator

from hypotree.planning.search import scaling
from hypotree.planning.search.gaussian_process import GaussianProcess
from hypotree.planning.search.local_search import best_open_rows
from hypotree.planning.search.normal import log_chance_above, log_expected_excess
from hypotree.planning.search.space import Floats, Ints, Results, Space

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


@dataclass(frozen=True)
class Best:
    index: int
    """Of the result that is the best, allowing for noise."""
    confidence: float
    """That no other combination, tried or not, is meaningfully better."""
    is_clear: bool
    """Whether a search with no target may stop."""


def propose(space: Space, results: Results, count: int, rng: Generator) -> Ints:
    """Up to `count` open combinations, each the most promising given those before it."""
    if count < 1 or not space.size:
        return space.some_open(0)
    ranks = scaling.by_rank(results, rng)
    if len(results.rows) < _OPENING:
        ranks = replace(ranks, values=np.zeros_like(ranks.values))
    surface = GaussianProcess.fit(
        space, results.rows[ranks.indexes], ranks.values, ranks.noise, rng
    )
    surface = surface.expecting(results.running[-_MOST_RUNNING:])
    worth = partial(_log_worth, prior_weight=_PRIOR_WORTH / (_PRIOR_WORTH + len(results.rows)))

    ranked = best_open_rows(space, partial(worth, surface), surface.rows[:_STARTS], count, rng)
    # The leaders are much alike, so a batch needs some of the others to choose from.
    leaders, others = np.split(ranked, [_SHORTLIST])
    shortlist = np.vstack([leaders, rng.permutation(others)[: max(count, _SHORTLIST)]])
    chosen, shortlist = np.split(shortlist, [1])
    while len(chosen) < count and len(shortlist):
        surface = surface.expecting(chosen[-1:])
        pick = worth(surface, shortlist).argmax()
        chosen, shortlist = np.vstack([chosen, shortlist[pick]]), np.delete(shortlist, pick, axis=0)
    return chosen


def assess(space: Space, results: Results, rng: Generator) -> Best | None:
    """The best result so far, or None while none has a score."""
    if np.isnan(results.scores).all():
        return None
    scaled = scaling.by_distance(results, rng)
    surface = GaussianProcess.fit(
        space, results.rows[scaled.indexes], scaled.values, scaled.noise, rng
    )
    has_failed = np.isnan(results.scores[scaled.indexes])
    place = int(np.where(has_failed, -np.inf, surface.denoised.mean(axis=0)).argmax())

    is_exhausted = not len(results.running) and not len(space.some_open(1))
    confidence = _chance_unbeaten(surface, place, _MARGIN * scaled.stretch, results.running, rng)
    # Equal scores say nothing of scale.
    is_informed = scaled.values.any() and has_enough_results(space, results)
    if not is_informed and not is_exhausted:
        confidence = min(confidence, len(results.rows) / max(space.size, len(results.rows) + 1))
    is_clear = is_exhausted or (is_informed and confidence >= _CLEAR_CONFIDENCE)
    return Best(int(scaled.indexes[place]), confidence, bool(is_clear))


def has_enough_results(space: Space, results: Results) -> bool:
    """With fewer results than answers have effects, the model is a guess."""
    return len(results.rows) > _OPENING + int(space.usable.sum()) - len(space.questions)


def _log_worth(surface: GaussianProcess, rows: Ints, prior_weight: float) -> Floats:
    """Expected improvement for its cost, tilted by the prior."""
    space = surface.space
    record = surface.denoised.max(axis=1, keepdims=True) if len(surface.rows) else 0.0
    gain = np.logaddexp.reduce(log_expected_excess(record, *surface.predict(rows)))
    prior = np.log(space.prior + _TINY)[space.questions, rows].sum(axis=1)
    worth: Floats = gain + prior_weight * prior - np.log(np.maximum(space.cost(rows), _TINY))
    return worth


def _chance_unbeaten(
    surface: GaussianProcess, place: int, margin: float, running: Ints, rng: Generator
) -> float:
    """The closest rivals are simulated together, and the rest are counted from a sample."""
    space = surface.space
    bar = surface.denoised[:, [place]] + margin

    def threat(rows: Ints) -> Floats:
        chances: Floats = np.exp(log_chance_above(bar, *surface.predict(rows))).mean(axis=0)
        return chances

    untried = best_open_rows(space, threat, surface.rows[:_STARTS], _SHORTLIST, rng)[:_SHORTLIST]
    awaited = running[-_MOST_RUNNING:].reshape(-1, len(space.questions))
    rivals = np.vstack([surface.rows[:_MEASURED_RIVALS], awaited, untried])
    draws = surface.simulate(np.vstack([surface.rows[place], rivals]), _SIMULATIONS, rng)
    unbeaten = (draws.max(axis=1) <= draws[:, 0] + margin).mean()

    census = space.sample(rng, _CENSUS, space.usable.astype(float))
    distinct = len(np.unique(census, axis=0))
    rest = replace(space, closed=space.closed | set(map(tuple, rivals.tolist()))).open_among(census)
    expected_winners = space.size * threat(rest).sum() / distinct
    return float(unbeaten * np.exp(-expected_winners))

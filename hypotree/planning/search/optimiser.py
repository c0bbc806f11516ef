"""Chooses combinations when results are raw measurements, and judges when to stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from hypotree.evidence import samples
from hypotree.planning.search import gaussian_process
from hypotree.planning.search.gaussian_process import GaussianProcess
from hypotree.planning.search.space import Floats, Row, Rows, Scores, Space
from hypotree.planning.search.worth import OPENING, Worth, log_chance_above

_RANDOM_STARTS = 60
_MOST_STEPS = 4
_CLIMBERS = 2
_MOST_NEIGHBOURS = 300
# Ranges have more places to look in, and take more steps to climb.
_RANDOM_STARTS_WITH_RANGES = 300
_STEPS_WITH_RANGES = 6
_MOVES = 40
_SHORTEST_MOVE = 0.005
_LONGEST_MOVE = 0.4

_STARTS = 3
_SHORTLIST = 150
_MOST_RUNNING = 100

# A smaller improvement is not meaningful. A share of the best's lead over the lower quartile.
_MARGIN = 0.05
_CLEAR_CONFIDENCE = 0.9
_SIMULATIONS = 300
_MEASURED_RIVALS = 50
_CENSUS = 400


def best_open_rows(
    space: Space, rate: Callable[[Rows], Floats], starts: Rows, at_least: int, rng: Generator
) -> Rows:
    """Hill-climb by `rate` from `starts` and random rows. Returns all rows seen, best first."""
    wanted = _RANDOM_STARTS_WITH_RANGES if space.axes else _RANDOM_STARTS
    scattered = space.sample(rng, wanted + 2 * at_least)
    rows = space.open_among(np.vstack([scattered, _neighbours(space, starts, rng)]))
    if len(rows) < at_least:
        rows = space.open_among(np.vstack([rows, space.some_open(at_least)]))

    seen, ratings, known = rows[:0], np.zeros(0), set[Row]()
    for _ in range(_STEPS_WITH_RANGES if space.axes else _MOST_STEPS):
        listed = list(map(tuple, rows.tolist()))
        if not len(rows := rows[[row not in known for row in listed]]):
            break
        known.update(listed)
        rated, record = rate(rows), ratings.max(initial=-np.inf)
        seen, ratings = np.vstack([seen, rows]), np.append(ratings, rated)
        # A range's moves are random, so another try from the same place may do better.
        if rated.max() <= record and not space.axes:
            break
        climbers = seen[np.argsort(-ratings)] if space.axes else rows[np.argsort(-rated)]
        rows = space.open_among(_neighbours(space, climbers[:_CLIMBERS], rng))
    return seen[np.argsort(-ratings, kind="stable")]


def _neighbours(space: Space, rows: Rows, rng: Generator) -> Rows:
    """Rows with one answer changed, shuffled so that ties favour none, or with values moved."""
    answers, places = space.answers(rows), space.places(rows)
    if space.conditions:
        is_off = answers == space.answers(space.off[None])
        answers = np.where(is_off, space.draw_answers(rng, len(rows)), answers)
    origins, questions, others = np.nonzero(np.tile(space.usable, (len(rows), 1, 1)))
    chosen = rng.permutation(len(origins))[:_MOST_NEIGHBOURS]
    changed = answers[origins[chosen]]
    changed[np.arange(len(chosen)), questions[chosen]] = others[chosen]
    swapped = space.at(changed, places[origins[chosen]])
    if not space.axes:
        return swapped
    places = places.repeat(_MOVES, axis=0)
    # Long and short moves, of few ranges and of many.
    lengths = _SHORTEST_MOVE * (_LONGEST_MOVE / _SHORTEST_MOVE) ** rng.random((len(places), 1))
    order = rng.random(places.shape)
    is_moved = order <= np.maximum(rng.random((len(places), 1)), order.min(axis=1, keepdims=True))
    places += rng.normal(size=places.shape) * lengths * is_moved
    return np.vstack([swapped, space.at(answers.repeat(_MOVES, axis=0), places)])


@dataclass(frozen=True)
class Assessment:
    """What the model makes of the results so far."""

    index: int
    """Of the result that is the best, allowing for noise."""
    confidence: float
    """That no other combination, tried or not, is meaningfully better."""
    is_clear: bool
    """Whether a search with no target may stop."""


def propose(space: Space, results: Scores, count: int, rng: Generator) -> Rows:
    """Up to `count` open combinations, each the most promising given those before it."""
    if count < 1 or not space.size:
        return space.some_open(0)
    worth = Worth.fit(space, results, rng).expecting(results.running[-_MOST_RUNNING:])
    ranked = best_open_rows(space, worth, worth.leaders[:_STARTS], count, rng)
    # The leaders are much alike, so a batch needs some of the others to choose from.
    leaders, others = np.split(ranked, [_SHORTLIST])
    shortlist = np.vstack([leaders, rng.permutation(others)[: max(count, _SHORTLIST)]])
    chosen, shortlist = np.split(shortlist, [1])
    while len(chosen) < count and len(shortlist):
        worth = worth.expecting(chosen[-1:])
        pick = worth(shortlist).argmax()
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
    return len(results.rows) > OPENING + int(space.usable.sum()) - len(space.questions)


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
    model: GaussianProcess, place: int, margin: float, running: Rows, rng: Generator
) -> float:
    """The closest rivals are simulated together, and the rest are counted from a sample."""
    space = model.space
    bar = model.denoised[:, [place]] + margin

    def threat(rows: Rows) -> Floats:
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

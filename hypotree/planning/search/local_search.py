"""Finding the open combinations that rate highest, without listing them all."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Floats, Ints, Row, Space

_RANDOM_STARTS = 60
_MOST_STEPS = 4
_CLIMBERS = 2
_MOST_NEIGHBOURS = 300


def best_open_rows(
    space: Space, rate: Callable[[Ints], Floats], starts: Ints, at_least: int, rng: Generator
) -> Ints:
    """Every open row that was met on the way up, the highest first."""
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

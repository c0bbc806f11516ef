"""Choosing combinations when results are raw measurements."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hypotree.navigator.search.space import Ints, Results, Space


@dataclass(frozen=True)
class Best:
    index: int
    """Of the result that is the best, allowing for noise."""
    confidence: float
    """That no other combination, tried or not, is meaningfully better."""
    is_clear: bool
    """Whether a search with no target may stop."""


def propose(space: Space, results: Results, count: int, rng: Generator) -> Ints:
    """Up to `count` open combinations, the most promising first."""
    rows = np.vstack([space.sample(rng, 20 * count), space.some_open(count)])
    return space.open_among(rows)[:count]


def assess(space: Space, results: Results, rng: Generator) -> Best | None:
    """The best result so far, or None while nothing has been measured."""
    if np.isnan(results.scores).all():
        return None
    is_exhausted = not len(space.some_open(1))
    return Best(int(np.nanargmax(results.scores)), float(is_exhausted), is_exhausted)

"""Scores on a scale that a Gaussian process can fit, whatever their units and outliers."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.space import Floats, Ints, Results

_MOST_RESULTS = 200
_MOST_NOISE = 9.0
# How many degrees of freedom the noise of all results is worth, beside a result's own.
_POOLING = 2


@dataclass(frozen=True)
class ScaledScores:
    """Standardised scores, for no more results than can be fitted quickly."""

    indexes: Ints
    """Into the results."""
    values: Floats
    noise: Floats
    """The variance of each value."""
    stretch: float
    """What standardising multiplied the values by."""


def by_rank(results: Results, rng: Generator) -> ScaledScores:
    """Normal scores, which depend on nothing but the order. Failures share the last place."""
    scores = np.where(np.isnan(results.scores), -np.inf, results.scores)
    _, places, ties = np.unique(scores, return_inverse=True, return_counts=True)
    quantiles = (np.cumsum(ties) - ties / 2) / len(scores)
    levels = np.array([NormalDist().inv_cdf(quantile) for quantile in quantiles.tolist()])
    return _standardised(results, levels[places], rng)


def by_distance(results: Results, rng: Generator) -> ScaledScores:
    """In units of the best score's lead over the lower quartile. Some score must be a number.

    Distances among the good scores are kept, and those among the bad ones shrunk.
    """
    measured = results.scores[~np.isnan(results.scores)]
    quartile = np.quantile(measured, 0.25)
    lead = (measured.max() - quartile) or np.ptp(measured) or 1.0
    levels = (results.scores - quartile) / lead
    levels = np.where(levels < 0, np.tanh(levels), levels)
    return _standardised(results, np.nan_to_num(levels, nan=np.nanmin(levels)), rng)


def _standardised(results: Results, levels: Floats, rng: Generator) -> ScaledScores:
    if not len(levels):
        return ScaledScores(np.arange(0), levels, levels, 1.0)
    kept = _best_and_some_others(levels, rng)
    stretch = 1 / float(levels[kept].std()) if np.ptp(levels[kept]) else 1.0
    values = (levels - levels[kept].mean()) * stretch
    return ScaledScores(kept, values[kept], _noise(results, values)[kept], stretch)


def _best_and_some_others(levels: Floats, rng: Generator) -> Ints:
    best, others = np.split(np.argsort(-levels, kind="stable"), [_MOST_RESULTS // 2])
    return np.concatenate([best, rng.permutation(others)])[:_MOST_RESULTS]


def _noise(results: Results, values: Floats) -> Floats:
    """Few samples say little about their own variance, so each result borrows from the rest."""
    is_measured = ~np.isnan(results.scores)
    freedom = (results.counts - 1) * is_measured
    if not freedom.any():
        return np.zeros(len(values))
    scores, first = np.unique(results.scores[is_measured], return_index=True)
    levels = values[is_measured][first]
    deviations = np.sqrt(results.variances)
    ends = np.clip(results.scores + np.outer([-1, 1], deviations), scores[0], scores[-1])
    rise, run = np.ptp(np.interp(ends, scores, levels), axis=0), np.ptp(ends, axis=0)
    slopes = np.divide(rise, run, out=np.zeros(len(values)), where=run > 0)
    own = np.where(freedom > 0, np.minimum((slopes * deviations) ** 2, _MOST_NOISE), 0)
    pooled = np.average(own, weights=freedom)
    noise: Floats = (freedom * own + _POOLING * pooled) / (freedom + _POOLING)
    return noise / np.maximum(results.counts, 1)

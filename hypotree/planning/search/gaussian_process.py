"""Predicts what each combination would score, and how sure that is, with a Gaussian process.

Scores are first put on a scale that it can fit, whatever their units and outliers.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
from numpy.random import Generator

from hypotree.planning.search.kernel import Kernel, fit_kernel, gaps_to
from hypotree.planning.search.space import Flags, Floats, Ints, Rows, Scores, Space

_MOST_RESULTS = 200
_MOST_NOISE = 9.0
# How many degrees of freedom the noise of all results is worth, beside a result's own.
_POOLING = 2

# Keeps covariances positive definite in spite of rounding.
_JITTER = 1e-8


@dataclass(frozen=True)
class ScaledScores:
    """Standardised scores, for no more results than can be fitted quickly."""

    indexes: Ints
    """Each value's position among the results."""
    values: Floats
    noise: Floats
    """The variance of each value."""
    stretch: float
    """What standardising multiplied the values by."""


def to_choose_by(space: Space, results: Scores, rng: Generator, is_within: Flags) -> ScaledScores:
    """The first objective's scores. Those that are within the constraints come first."""
    scores = results.scores
    if np.isnan(scores).all() or not (space.axes or results.others):
        levels = _ranks(scores)
    else:
        # Trials crowd around the best of a range, where ranks would make a smooth top look sharp.
        levels = _magnitudes(scores) if results.others else _distances(scores)
    return _standardised(results, levels, rng, is_within)


def of_objective(scores: Floats) -> Floats:
    """A further objective's scores, standardised."""
    if np.isnan(scores).all():
        return np.zeros(len(scores))
    levels = _magnitudes(scores)
    standardised: Floats = (levels - levels.mean()) / (levels.std() or 1.0)
    return standardised


def of_bound(space: Space, scores: Floats, least: float) -> tuple[Floats, float]:
    """Standardised scores, and the level between those that reach `least` and the others."""
    levels = (_magnitudes if space.axes else _ranks)(np.append(scores, least))
    levels, bar = levels[:-1], levels[-1]
    # Results may sit right on a bound, as with `correct >= 1`. Then the line is drawn below them.
    if (levels == bar).any():
        bar = (bar + levels[levels < bar].max(initial=bar - 2)) / 2
    spread = np.append(levels, bar).std()
    return (levels - levels.mean()) / spread, float((bar - levels.mean()) / spread)


def _magnitudes(scores: Floats) -> Floats:
    """Like a logarithm, as effects on times and sizes tend to multiply, but straight near 0."""
    sizes = np.abs(scores[np.abs(scores) > 0])
    unit = max(np.quantile(sizes, 0.25), sizes.max() * 1e-100) if len(sizes) else 1.0
    levels: Floats = np.arcsinh(scores / unit)
    return np.nan_to_num(levels, nan=float(np.nanmin(levels)))


def _ranks(scores: Floats) -> Floats:
    """Normal scores, which depend on nothing but the order. Failures share the last place."""
    scores = np.where(np.isnan(scores), -np.inf, scores)
    _, places, ties = np.unique(scores, return_inverse=True, return_counts=True)
    quantiles = (np.cumsum(ties) - ties / 2) / len(scores)
    return np.array([NormalDist().inv_cdf(quantile) for quantile in quantiles.tolist()])[places]


def by_distance(results: Scores, rng: Generator) -> ScaledScores:
    """One of the scores must be a number."""
    return _standardised(results, _distances(results.scores), rng)


def _distances(scores: Floats) -> Floats:
    """Scores in units of the best's lead over the lower quartile.

    Distances among the good scores are kept, and those among the bad ones shrunk.
    """
    measured = scores[~np.isnan(scores)]
    quartile = np.quantile(measured, 0.25)
    lead = (measured.max() - quartile) or np.ptp(measured) or 1.0
    levels = (scores - quartile) / lead
    levels = np.where(levels < 0, np.tanh(levels), levels)
    return np.nan_to_num(levels, nan=np.nanmin(levels))


def _standardised(
    results: Scores, levels: Floats, rng: Generator, is_within: Flags | bool = True
) -> ScaledScores:
    if not len(levels):
        return ScaledScores(np.arange(0), levels, levels, 1.0)
    kept = _best_and_some_others(np.where(is_within, levels, -np.inf), rng)
    stretch = 1 / float(levels[kept].std()) if np.ptp(levels[kept]) else 1.0
    values = (levels - levels[kept].mean()) * stretch
    return ScaledScores(kept, values[kept], _noise(results, values)[kept], stretch)


def _best_and_some_others(levels: Floats, rng: Generator) -> Ints:
    best, others = np.split(np.argsort(-levels, kind="stable"), [_MOST_RESULTS // 2])
    return np.concatenate([best, rng.permutation(others)])[:_MOST_RESULTS]


def _noise(results: Scores, values: Floats) -> Floats:
    """Each value's variance. Few samples say little, so each result borrows from the rest."""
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
    # The samples of one batch share its luck, so only another batch makes a mean surer.
    return noise / np.maximum(results.counts if results.batches is None else results.batches, 1)


@dataclass(frozen=True)
class GaussianProcess:
    """A model of the scores. Its arrays have the kernel's several fits on their first axis."""

    space: Space
    kernel: Kernel
    rows: Rows
    values: Floats
    """Fits × rows."""
    noise: Floats

    @classmethod
    def fit(cls, space: Space, rows: Rows, values: Floats, noise: Floats, rng: Generator) -> Self:
        rows = space.rows(rows)
        kernel = fit_kernel(space, rows, values, noise + _JITTER, rng)
        return cls(space, kernel, rows, np.tile(values, (len(kernel.logs), 1)), noise)

    @cached_property
    def denoised(self) -> Floats:
        return self.values - (self.noise + self.kernel.noise) * self._weights

    def predict(self, rows: Rows) -> tuple[Floats, Floats]:
        """The mean and the standard deviation of each row's value."""
        cross = self._covariance(rows)
        variances = self.kernel.variance - np.einsum("fij,fij->fi", cross @ self._precision, cross)
        return self._means(cross), np.sqrt(np.maximum(variances, _JITTER))

    def simulate(self, rows: Rows, count: int, rng: Generator) -> Floats:
        """Fits × rows × count: joint draws of the rows' values."""
        cross = self._covariance(rows)
        covariance = replace(self, rows=rows)._covariance(rows)
        covariance -= cross @ self._precision @ cross.mT
        root = np.linalg.cholesky(covariance + 100 * _JITTER * np.eye(len(rows)))
        return self._means(cross)[:, :, None] + root @ rng.normal(size=(len(rows), count))

    def expecting(self, rows: Rows) -> Self:
        """The model as if `rows` had scored as predicted, so that less is to learn near them."""
        if not len(rows):
            return self
        return replace(
            self,
            rows=np.vstack([self.rows, rows]),
            values=np.hstack([self.values, self.predict(rows)[0]]),
            noise=np.append(self.noise, np.zeros(len(rows))),
        )

    @cached_property
    def _distances(self) -> Floats:
        """Fits × every question's answers × rows: what holding an answer adds to a distance."""
        gaps = gaps_to(self.space, self.space.answers(self.rows))
        distances = self.kernel.relevance[:, :, None, None] * gaps
        return distances.reshape(len(distances), self.space.usable.size, len(self.rows))

    @cached_property
    def _precision(self) -> Floats:
        noise = (self.noise + self.kernel.noise + _JITTER)[:, None] * np.eye(len(self.rows))
        return np.linalg.inv(self._covariance(self.rows) + noise)

    @cached_property
    def _weights(self) -> Floats:
        return (self._precision @ self.values[:, :, None])[:, :, 0]

    def _means(self, cross: Floats) -> Floats:
        return (cross @ self._weights[:, :, None])[:, :, 0]

    def _covariance(self, rows: Rows) -> Floats:
        """Fits × these rows × the model's own."""
        space = self.space
        holds = space.answers(rows)[:, :, None] == np.arange(space.usable.shape[1])
        one_hot = holds.reshape(len(rows), space.usable.size).astype(float)
        separations = self.kernel.separations(space.places(rows), space.places(self.rows))
        return self.kernel.covariance(one_hot @ self._distances, separations)

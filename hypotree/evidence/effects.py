"""Estimates how much each setting moves a score, from runs that need follow no design.

The score is a sum of terms, one for each setting and one for each pair, plus noise with heavy
tails. Any term may be absent. A Gibbs sampler draws which are present and how large, so settings
that a search has always changed together share the doubt, and a posterior is not misled by how
the runs were chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

# The variances that a term may have, as multiples of the noise's. The first means absent.
_SIZES = np.array([0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000])
# So large that the mean is free, and takes one degree of freedom.
_SIZE_OF_MEAN = 1e5
# The noise is taken to be at least about this share of the variance, which keeps the sums stable.
_LEAST_NOISE = 1e-3
_TAIL_FREEDOM = 4
_LENGTH_SCALE = 0.35
_UNORDERED_SHARE = 0.05
_WIDEST_PAIR = 36
# How many pairs are expected: for each setting if all matter, and in all if none does.
_PAIRS_A_SETTING, _STRAY_PAIRS = 3, 0.3
_WARM_UP = 8
_STEPS = 700
_LEAST_SWEEPS, _MOST_SWEEPS = 32, 100
_DRAWS_A_SWEEP = 6


@dataclass(frozen=True)
class Factor:
    """One setting. Its effect is averaged over its levels, which all count equally."""

    shares: Floats
    """Runs × levels: 1 at a run's level, or split between two. All 0 where it was off."""
    is_ordered: bool


class Draws(NamedTuple):
    """Draws from the posterior, on the first axis of each array."""

    shares: Floats
    """Draws × factors: the share of the variance. A pair's is split between its two."""
    levels: list[Floats]
    """For each factor, draws × levels: the mean score at that level."""
    chances: Floats
    """For each factor, the chance that it has any effect."""


class _Term(NamedTuple):
    factors: tuple[int, ...]
    features: Floats
    """Runs × weights."""
    variances: Floats
    """For each weight, the variance over all settings that a weight of 1 gives."""


def draw_effects(factors: Sequence[Factor], scores: Floats) -> Draws:
    """The same runs always give the same draws. The scores must not all be equal."""
    centre, spread = scores.mean(), scores.std()
    bases = [_basis(factor) for factor in factors]
    singles = [
        _Term((i,), f.shares @ basis, (basis**2).mean(axis=0) * f.shares.sum(axis=1).mean())
        for i, (f, basis) in enumerate(zip(factors, bases, strict=True))
    ]
    sampler = _Sampler(singles, (scores - centre) / spread)
    sweeps = int(np.clip(_STEPS // (2 * len(factors)), _LEAST_SWEEPS, _MOST_SWEEPS))
    shares, chances = [], []
    levels: list[list[Floats]] = [[] for _ in factors]
    for sweep in range(sweeps):
        chance = sampler.draw_sizes()
        means, weights, unexplained = sampler.draw_weights()
        if sweep < _WARM_UP:
            continue
        parts = np.zeros((_DRAWS_A_SWEEP, len(factors)))
        for index, drawn in weights.items():
            term = sampler.term(index)
            parts[:, term.factors] += (drawn**2 @ term.variances)[:, None] / len(term.factors)
        shares.append(parts / (parts.sum(axis=1) + unexplained)[:, None])
        chances.append(chance)
        for index, basis in enumerate(bases):
            drawn = weights.get(index, np.zeros((_DRAWS_A_SWEEP, basis.shape[1])))
            levels[index].append(centre + spread * (means[:, None] + drawn @ basis.T))
    return Draws(np.vstack(shares), [np.vstack(each) for each in levels], np.mean(chances, axis=0))


def _basis(factor: Factor) -> Floats:
    """Levels × weights: orthogonal shapes with a mean of 0, whose variances add up to 1."""
    count = factor.shares.shape[1]
    likeness = np.eye(count)
    if factor.is_ordered:
        places = np.linspace(0, 1, count)
        smooth = np.exp(-(((places[:, None] - places) / _LENGTH_SCALE) ** 2) / 2)
        likeness = smooth + _UNORDERED_SHARE * likeness
    centring = np.eye(count) - 1 / count
    sizes, shapes = np.linalg.eigh(centring @ likeness @ centring)
    sizes, shapes = sizes[:0:-1], shapes[:, :0:-1]
    basis: Floats = shapes * np.sqrt(count * sizes / sizes.sum())
    return basis


def _pair(first: _Term, second: _Term) -> _Term:
    """The products of two settings' shapes. Of very many, those that vary most."""
    variances = np.outer(first.variances, second.variances)
    kept = np.argsort(-variances, axis=None, kind="stable")[:_WIDEST_PAIR]
    left, right = np.unravel_index(kept, variances.shape)
    features = first.features[:, left] * second.features[:, right]
    return _Term(first.factors + second.factors, features, variances[left, right])


class _Sampler:
    """Sizes are drawn with every weight and the noise's variance integrated out."""

    def __init__(self, singles: Sequence[_Term], scores: Floats) -> None:
        self._members = [*zip(singles), *combinations(singles, 2)]
        self._pairs = np.transpose(np.triu_indices(len(singles), 1))
        self.term = cache(lambda index: reduce(_pair, self._members[index]))
        self._count, self._scores = len(singles), scores
        self._floor = _LEAST_NOISE * len(scores) / 10
        self._rng = np.random.default_rng(0)
        self._sizes = np.zeros(len(self._members))
        self._noise = np.ones(len(scores))
        """Each run's noise, as a multiple of the usual. An outlier's is large."""

    def draw_sizes(self) -> Floats:
        """Visit every single term and as many pairs. Returns each factor's chance of an effect."""
        count, rng = self._count, self._rng
        _, design = self._design()
        precision = np.linalg.inv(design @ design.T + np.diag(self._noise)).astype(float)
        pairs = count + rng.permutation(len(self._members) - count)[:count]
        for index in pairs:
            self._draw_size(index, precision)
        chances = np.zeros(count)
        for index in rng.permutation(count):
            chances[index] = self._draw_size(index, precision)
        for index in count + np.flatnonzero(self._sizes[count:]):
            chances[list(self.term(index).factors)] = 1
        return chances

    def _draw_size(self, index: int, precision: Floats) -> float:
        """Returns the chance that the term is present, and keeps `precision` up to date."""
        scores, features = self._scores, self.term(index).features
        solved = precision @ features
        strengths, axes = np.linalg.eigh(features.T @ solved)
        solved = solved @ axes
        changes = (_SIZES - self._sizes[index])[:, None]
        growth = np.maximum(1 + changes * strengths, 1e-12)
        misfit = scores @ precision @ scores - (changes / growth) @ (scores @ solved) ** 2
        logs = -np.log(growth).sum(axis=1) / 2
        logs -= (len(scores) - 1) / 2 * np.log(np.maximum(misfit, 0) + self._floor)
        odds = np.exp(logs - logs.max())
        odds[1:] *= self._prior_odds(index) / (len(_SIZES) - 1)
        bounds = odds.cumsum()
        drawn = bounds.searchsorted(self._rng.random() * bounds[-1])
        if changes[drawn, 0]:
            precision -= (solved * (changes[drawn] / growth[drawn])) @ solved.T
            self._sizes[index] = _SIZES[drawn]
        return float(1 - odds[0] / bounds[-1])

    def _prior_odds(self, index: int) -> float:
        """The fewer settings matter, the more one must show. Those that do are apt to interact."""
        count, is_present = self._count, self._sizes > 0
        seldom = _STRAY_PAIRS / len(self._members)
        often = max(seldom, min(0.5, _PAIRS_A_SETTING / count))
        if index >= count:
            chance = often if is_present[self._pairs[index - count]].all() else seldom
            return chance / (1 - chance)
        partners = is_present[:count] & (np.arange(count) != index)
        is_own = (self._pairs == index).any(axis=1) & partners[self._pairs].any(axis=1)
        others, paired = int(partners.sum()), int(is_present[count:][is_own].sum())
        by_pairs = (often / seldom) ** paired * ((1 - often) / (1 - seldom)) ** (others - paired)
        return (others + 1) / (count - others + 1) * by_pairs

    def _design(self) -> tuple[list[int], Floats]:
        present = np.flatnonzero(self._sizes).tolist()
        columns = [self.term(i).features * np.sqrt(self._sizes[i]) for i in present]
        constant = np.full((len(self._scores), 1), np.sqrt(_SIZE_OF_MEAN))
        return present, np.hstack([constant, *columns])

    def draw_weights(self) -> tuple[Floats, dict[int, Floats], Floats]:
        """Draws of the mean, of each present term's weights, and of the variance that is left."""
        scores, rng = self._scores, self._rng
        present, design = self._design()
        solving = np.linalg.solve(design @ design.T + np.diag(self._noise), design)
        fitted = scores @ solving
        misfit = ((scores - design @ fitted) ** 2 / self._noise).sum() + fitted @ fitted
        luck = rng.chisquare(len(scores) - 1, (_DRAWS_A_SWEEP, 1))
        scales = np.sqrt((misfit + self._floor) / luck)
        # A draw of the prior, corrected by what it gets wrong, is a draw of the posterior.
        prior = scales * rng.normal(size=(_DRAWS_A_SWEEP, design.shape[1]))
        errors = scales * rng.normal(size=(_DRAWS_A_SWEEP, len(scores))) * np.sqrt(self._noise)
        drawn = prior + (scores - prior @ design.T - errors) @ solving
        residuals = scores - drawn @ design.T
        surprise = (residuals[0] / scales[0]) ** 2
        self._noise = (_TAIL_FREEDOM + surprise) / rng.chisquare(_TAIL_FREEDOM + 1, len(scores))
        left = (residuals**2).sum(axis=1) / rng.chisquare(len(scores), _DRAWS_A_SWEEP)
        ends = np.cumsum([1, *(len(self.term(i).variances) for i in present)])
        weights = {
            index: drawn[:, start:end] * np.sqrt(self._sizes[index])
            for index, start, end in zip(present, ends, ends[1:], strict=False)
        }
        return drawn[:, 0] * np.sqrt(_SIZE_OF_MEAN), weights, left

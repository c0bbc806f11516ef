"""The odds of each cause of a flaky failure, when the failure rates are not known either.

A *point* is a configuration between the good and the bad one. For each question that differs, it
says how many steps its answer is from the good one: 0 or 1 for a setting, and more in a history.
A cause is a point too, and is present in every point that is at least as far on each question.
Runs fail at one rate where it is present, and at a lower one elsewhere. The cause with no steps
is present everywhere, and stands for "it is just as flaky without any of these".

Inside, each step of each question has a number, and a cause is a row of those numbers.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from math import comb, log
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypotree.evidence.span import Point, Tally

Floats: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.intp]

# The priors were chosen by simulation, for few runs and yet few wrong claims: see `eval flaky`.
# Chance alone mimics a cause among settings more easily than one in a history.
_NO_CAUSE_PRIOR, _NO_CAUSE_PRIOR_IN_HISTORY = 0.55, 0.3
# Each further member makes a cause this much less likely.
_SIZE_DECAY = 0.4
# The rates with the cause: evenly spaced in the log of the odds from 1 in 8,000 up, and always.
_BAD_RATES = np.r_[1 / (1 + np.exp(-np.arange(-9.0, 5.0))), 1.0]
_BAD_RATE_WEIGHTS = _BAD_RATES**0.3
# The rate without the cause, as a share of the rate with it, and the prior of that share.
_GOOD_SHARES = {0.0: 0.35, 1 / 16: 0.1, 1 / 8: 0.2, 1 / 4: 0.25, 1 / 2: 0.1}
# Without this, a good rate that was given wrongly would get some cause named for pure flakiness.
_GOOD_RATE_IS_WRONG = 0.02
# No rate is quite 0 or 1, so that some cause always fits.
_NEVER = 1e-7
# Causes are listed in full, size by size, up to this many. Larger ones extend the likeliest.
_MOST_LISTED = 2500
_MOST_EXTENDED = 12
_NEGLIGIBLE = 1e-3


class Steps:
    """Numbers the steps of all questions. The number after the last pads a row of a small cause."""

    def __init__(self, lengths: Sequence[int]) -> None:
        self.lengths = np.array(lengths)
        self.question = np.repeat(np.arange(len(lengths)), lengths)
        self.first = np.cumsum(lengths) - self.lengths
        self.padding = len(self.question)
        self.level = np.arange(self.padding) - self.first[self.question] + 1

    def taken_by(self, points: Rows) -> NDArray[np.bool_]:
        """For each step and the padding, whether each of these points has taken it."""
        taken = points.T[self.question] >= self.level[:, None]
        return np.vstack([taken, np.ones(len(points), bool)])

    def point_of(self, cause: Rows) -> Point:
        point, steps = np.zeros_like(self.lengths), cause[cause < self.padding]
        point[self.question[steps]] = self.level[steps]
        return tuple(point.tolist())

    def extended(self, causes: Rows) -> Rows:
        """Each of these causes, with one step of one more question."""
        is_free = (self.question[causes][:, :, None] != self.question).all(axis=1)
        rows, steps = np.nonzero(is_free)
        return _distinct(np.sort(np.column_stack([causes[rows], steps]), axis=1))

    def log_priors(self, causes: Rows) -> Floats:
        """Questions are alike, and so are the steps of one question."""
        questions, size = len(self.lengths), causes.shape[1]
        no_cause = _NO_CAUSE_PRIOR_IN_HISTORY if self.lengths.max() > 1 else _NO_CAUSE_PRIOR
        if not size:
            return np.array([log(no_cause)])
        sizes = _SIZE_DECAY ** np.arange(questions)
        of_size = log((1 - no_cause) / sizes.sum()) + (size - 1) * log(_SIZE_DECAY)
        spread = np.log(self.lengths[self.question[causes]]).sum(axis=1)
        priors: Floats = of_size - log(comb(questions, size)) - spread
        return priors


class CauseOdds:
    """The posterior after these tallies. A rate that is given is taken as known.

    `causes` has a row for each cause, likeliest first. `probabilities`, `rates_with` and
    `rates_without` follow it. The rates are those to expect if that cause is the true one.
    """

    def __init__(
        self,
        lengths: Sequence[int],
        tallies: Mapping[Point, Tally],
        bad_rate: float | None = None,
        good_rate: float | None = None,
    ) -> None:
        self.tallies = tallies
        self.steps, listed = _listed_causes(tuple(lengths))
        self._given = (bad_rate, good_rate)
        points = np.array(list(tallies), dtype=np.intp).reshape(len(tallies), len(lengths))
        self._taken = self.steps.taken_by(points)
        self._counts = np.array(list(tallies.values()), dtype=float).reshape(len(tallies), 2)

        sizes = [(causes, self._weigh(causes)) for causes in listed]
        while len(sizes) <= len(lengths) and _may_grow([found[:, 0] for _, found in sizes]):
            causes, found = sizes[-1]
            likeliest = np.argsort(-found[:, 0], kind="stable")[:_MOST_EXTENDED]
            grown = self.steps.extended(causes[likeliest])
            sizes.append((grown, self._weigh(grown)))
        # Extending can pass over the true cause, and then a larger one would have no rival.
        for size in range(len(sizes) - 1, len(listed), -1):
            causes, found = sizes[size]
            best = causes[found[:, 0].argmax()]
            parts = [np.delete(best, member) for member in range(size)]
            smaller = _distinct(np.vstack([sizes[size - 1][0], *parts]))
            sizes[size - 1] = (smaller, self._weigh(smaller))

        weighed = np.vstack([found for _, found in sizes])
        order = np.argsort(-weighed[:, 0].round(9), kind="stable")
        log_weights, self.rates_with, self.rates_without = weighed[order].T
        self.causes: Rows = _padded([causes for causes, _ in sizes], self.steps.padding)[order]
        weights = np.exp(log_weights - log_weights[0])
        self.probabilities: Floats = weights / weights.sum()

    def likeliest(self, count: int) -> list[tuple[Point, float]]:
        pairs = zip(self.causes[:count], self.probabilities[:count].tolist(), strict=True)
        return [(self.steps.point_of(cause), probability) for cause, probability in pairs]

    def chance_of(self, cause: Point) -> float:
        """The probability of one cause, which is 0 if it was too unlikely to be listed."""
        steps = [self.steps.first[q] + at - 1 for q, at in enumerate(cause) if at]
        if (spare := self.causes.shape[1] - len(steps)) < 0:
            return 0.0
        is_it = (self.causes == [*steps, *[self.steps.padding] * spare]).all(axis=1)
        return float(self.probabilities[is_it].sum())

    def _weigh(self, causes: Rows) -> Floats:
        """For each cause: the log of its weight, and the mean rates with it and without it."""
        counts = self._taken[causes.T].all(axis=0) @ self._counts
        # Many causes are present in equally many passes and failures.
        keys = counts @ (1, self._counts.sum() + 1)
        _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
        with_and_without = np.hstack([counts[firsts], self._counts.sum(axis=0) - counts[firsts]])
        rates, log_chances, log_priors = _rate_pairs(*self._given, has_cause=causes.size > 0)
        log_weights = with_and_without @ log_chances + log_priors
        peaks = log_weights.max(axis=1)
        weights = np.exp(log_weights - peaks[:, None])
        totals = weights.sum(axis=1)
        found = np.column_stack([peaks + np.log(totals), weights @ rates / totals[:, None]])
        weighed: Floats = found[kinds]
        weighed[:, 0] += self.steps.log_priors(causes)
        return weighed


@lru_cache(maxsize=8)
def _listed_causes(lengths: tuple[int, ...]) -> tuple[Steps, list[Rows]]:
    """Every cause of each size, from none up, for as long as they are few."""
    steps = Steps(lengths)
    sizes: list[Rows] = [np.zeros((1, 0), np.intp), np.arange(steps.padding)[:, None]]
    while len(sizes) <= len(lengths) and len(sizes[-1]) * steps.padding <= 4 * _MOST_LISTED:
        if len(grown := steps.extended(sizes[-1])) + sum(map(len, sizes)) > _MOST_LISTED:
            break
        sizes.append(grown)
    return steps, sizes


@lru_cache(maxsize=8)
def _rate_pairs(
    bad_rate: float | None, good_rate: float | None, *, has_cause: bool
) -> tuple[Floats, Floats, Floats]:
    """The pairs of rates, with the cause and without it, that are weighed.

    With them come the logs of the chances to pass and fail at each, and the log of their priors.
    """
    unknown = zip(_BAD_RATES, _BAD_RATE_WEIGHTS / _BAD_RATE_WEIGHTS.sum(), strict=True)
    bad = dict(unknown) if bad_rate is None else {bad_rate: 1.0}
    if not has_cause:
        trust = 1.0 if good_rate is None else _GOOD_RATE_IS_WRONG
        pairs = [(rate, rate, prior * trust) for rate, prior in bad.items()]
        pairs += [(good_rate, good_rate, 1.0)] if good_rate else []
    elif good_rate is None:
        pairs = [(r, r * share, p * q) for r, p in bad.items() for share, q in _GOOD_SHARES.items()]
    else:
        least = bad_rate or min(1.0, good_rate / max(_GOOD_SHARES))
        higher = {rate: prior for rate, prior in bad.items() if rate >= least}
        pairs = [(rate, good_rate, prior / sum(higher.values())) for rate, prior in higher.items()]
    table = np.array(pairs)
    rates = table[:, :2].clip(_NEVER, 1 - _NEVER)
    with_it, without = rates.T
    return rates, np.log([1 - with_it, with_it, 1 - without, without]), np.log(table[:, 2])


def _may_grow(log_weights: Sequence[Floats]) -> bool:
    """Whether the largest causes so far are likely enough that larger ones may matter."""
    peaks = [float(each.max()) for each in log_weights]
    return peaks[-1] >= max(peaks[1:]) + log(_NEGLIGIBLE)


def _distinct(rows: Rows) -> Rows:
    """Several times faster than `np.unique` along an axis."""
    rows = rows[np.lexsort(rows.T[::-1])]
    distinct: Rows = rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]]
    return distinct


def _padded(sizes: Sequence[Rows], padding: int) -> Rows:
    rows = np.full((sum(map(len, sizes)), len(sizes) - 1), padding)
    start = 0
    for size, causes in enumerate(sizes):
        rows[start : start + len(causes), :size] = causes
        start += len(causes)
    return rows
